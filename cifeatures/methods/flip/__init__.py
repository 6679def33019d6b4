"""FLIP (Drake): conjunctions that help with one task or with several."""

from cifeatures.methods.flip.method import FLIP

__all__ = ["FLIP"]
