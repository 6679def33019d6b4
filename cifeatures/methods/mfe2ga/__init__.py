"""MFE2/GA (Shafti and Pérez, 2005). Start reading at `method.py`."""

from cifeatures.methods.mfe2ga.method import MFE2GA

__all__ = ["MFE2GA"]
