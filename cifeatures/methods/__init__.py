"""The searches that construct features. Each is a `base.Method`, listed in `registry.py`."""
