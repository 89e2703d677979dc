"""The premises of a linear-Gaussian model."""
