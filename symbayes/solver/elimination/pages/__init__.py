"""The pages of a model that is solved by elimination."""
