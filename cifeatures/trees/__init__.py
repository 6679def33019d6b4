"""C4.5 (Quinlan, 1993): growing, pruning and printing decision trees. Start at `grow.py`."""
