"""The additive model: the scorecard that people read, and what an interaction has to beat."""
