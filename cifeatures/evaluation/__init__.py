"""Measuring what constructed features are worth, on rows that the search never saw."""
