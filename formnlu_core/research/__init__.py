"""Training, evaluation and the paper's own models. Only the command line imports this."""
