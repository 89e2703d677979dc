"""Rigorous integration of a long product of factors, over one or two variables, against many functions."""
