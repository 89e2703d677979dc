"""The pages of a linear-Gaussian model."""
