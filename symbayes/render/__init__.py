"""From checked steps to documents and plots. Nothing here computes a result."""
