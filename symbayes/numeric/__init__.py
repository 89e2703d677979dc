"""Ball arithmetic: special functions and guaranteed decimals."""
