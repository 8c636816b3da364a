"""Comparisons of models, and of treatments."""
