"""What a derivation starts from: families, models and their meaning, and Naive Bayes counts."""
