"""Vega-Lite charts and HTML tables."""
