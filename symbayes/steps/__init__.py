"""Derivations as frozen data: expressions, steps and the outline that holds them. No formatting."""
