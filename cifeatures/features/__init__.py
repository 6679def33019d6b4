"""What a constructed feature is: an expression, its formula and its truth table."""
