"""Reading a formula back from the text that it prints as. docs/formulas.md has the grammar."""

from cifeatures.features.parsing.meaning import parse_condition, parse_feature
from cifeatures.features.parsing.syntax import MAX_DEPTH, MAX_LENGTH, FormulaError

__all__ = ["MAX_DEPTH", "MAX_LENGTH", "FormulaError", "parse_condition", "parse_feature"]
