"""Seven evolutionary methods, as presets of one engine.

They follow the review in section 3 of Shafti and Pérez (2005), and were not checked against their
own papers. These choices are ours:

- Populations are sized for a quick run on a few hundred rows. Parents win tournaments, the best
  tenth survives, and a mutation is one change. A stage ends when its `patience` runs out.
- Each node of a formula is penalised, and each node of a judging C4.5 tree twice as much.
- Gain ratio is C4.5's, with arithmetic cut at its best threshold. Accuracy is from three folds.
- Formulas print in their shortest equal form, even if that uses operators that the search did not.
- Larsen: 2 to 7 conditions on different attributes. The count is a nominal column.
- Otero: the operators. A tree over one attribute scores nothing.
- GPCI: the operators, and no credit for improving on a parent. Parts are taken breadth first.
- GCI and Gabret: the sets of `operators`. "auto" is arithmetic if most attributes are
  measurements, and otherwise logic.
- GAP: a tree for each attribute, up to 20. A fifth of the children have a stretch reversed.
  Selection starts from the winner, the originals, both together, and random masks.
- Gabret: it selects, constructs four trees, and selects again. Construction may use attributes
  that selection dropped, since a tree alone cannot see that they interact.
- Ritthoff: half the children gain a new expression, made from members of their own set.
"""

from cifeatures.methods.evolutionary.by_accuracy import GAP, GCI, Gabret, RitthoffGA
from cifeatures.methods.evolutionary.by_entropy import GPCI, LarsenGA, OteroGP

__all__ = ["GAP", "GCI", "GPCI", "Gabret", "LarsenGA", "OteroGP", "RitthoffGA"]
