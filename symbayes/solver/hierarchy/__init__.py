"""Hierarchies, and other models with parameters that depend on each other, of which at most two need quadrature."""
