"""Solves a model in parts, one for each condition, and does the arithmetic that joins their answers."""
