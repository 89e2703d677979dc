"""Exact arithmetic on products of powers: equality, signs, roots, limits and enclosures."""
