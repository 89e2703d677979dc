"""A posterior that is a kernel on one or two parameters, times a conditional law for each other variable."""
