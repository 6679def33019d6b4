"""Supervised discretisation: thresholds that explain the classes, alone or together."""
