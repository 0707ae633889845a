"""Trains, exports and measures the models. Needs the `train` extra."""
