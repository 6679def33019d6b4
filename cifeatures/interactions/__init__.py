"""Detecting interactions: the test of one feature, and the exhaustive scan of subsets."""
