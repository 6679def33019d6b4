"""The scorecard: a sparse logistic regression, and the null model of every interaction."""
