"""Sharing work among threads, processes or a cluster, and calling it off. See `spreading.py`."""
