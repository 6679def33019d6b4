"""C4.5: growing, pruning and printing decision trees."""
