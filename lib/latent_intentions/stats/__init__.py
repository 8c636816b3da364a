"""Intervals, folds, scores and tests that keep independent units whole."""
