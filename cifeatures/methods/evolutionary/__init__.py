"""Seven evolutionary methods, as presets of one engine. See docs/evolutionary-methods.md."""

from cifeatures.methods.evolutionary.by_accuracy import GAP, GCI, Gabret, RitthoffGA
from cifeatures.methods.evolutionary.by_entropy import GPCI, LarsenGA, OteroGP

__all__ = ["GAP", "GCI", "GPCI", "Gabret", "LarsenGA", "OteroGP", "RitthoffGA"]
