"""Controls and panes that several pages use."""
