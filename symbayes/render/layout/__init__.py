"""Turns a checked derivation into lines and cells that fit a page, in no particular format."""
