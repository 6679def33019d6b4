"""C4.5Rules (Quinlan, 1993). Start reading at `classifier.py`."""

from cifeatures.trees.rules.classifier import C45RulesClassifier
from cifeatures.trees.rules.rule import Rule, RuleList, Test

__all__ = ["C45RulesClassifier", "Rule", "RuleList", "Test"]
