"""Sharing work among threads, processes or a cluster, and cancelling it. See `mapping.py`."""
