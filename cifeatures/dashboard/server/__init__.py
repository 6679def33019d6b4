"""Launching the server, warming it up, and serving it under another address."""
