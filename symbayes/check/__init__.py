"""From steps to verdicts. Nothing here imports the code that makes steps."""
