"""The compiled loops beneath `grow` and `prune`."""
