"""Marks a claim against a checked answer, for `check` and again for `verify`."""
