"""Full conditionals: the factors that mention a variable, their kernel, its family, and the page."""
