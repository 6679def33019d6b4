"""Concepts that people build from a formula, and puzzles made from them."""

from cifeatures.builder.puzzle import Puzzle, make_puzzle
from cifeatures.builder.recipe import BuiltSample, Recipe

__all__ = ["BuiltSample", "Puzzle", "Recipe", "make_puzzle"]
