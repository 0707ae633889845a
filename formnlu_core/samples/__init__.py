"""Invented notices with exact answers: for training, tests, benchmarks and the demo."""
