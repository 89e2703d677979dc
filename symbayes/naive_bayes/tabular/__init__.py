"""Naive Bayes on a user's table: what each column is, and fitting, predicting and evaluating as the rows stream by."""
