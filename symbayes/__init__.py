"""Exact Bayesian inference that shows its work."""
