"""Naive Bayes as steps: the tables, one row's explanation, and the results of a test."""
