"""From a model to its posterior and answers, as steps."""
