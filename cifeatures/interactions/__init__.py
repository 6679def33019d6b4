"""Counting on bit-packed columns, and the exhaustive scan that is built on it."""
