"""Naive Bayes: counting blocks of rows, predicting with exact decisions, and explaining a prediction as steps."""
