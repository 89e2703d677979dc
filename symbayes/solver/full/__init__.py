"""Sets the full working in the short page's notation, between a statement of the problem and a last sentence."""
