"""Exact arithmetic on products of powers: equality, signs, roots, limits and enclosures."""

# Products and sums are defined in terms of each other, and products must load first.
from symbayes.algebra import value as value
