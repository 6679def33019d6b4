"""The searches that construct features, each behind `base.Method`."""
