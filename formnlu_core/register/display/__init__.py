"""Answers for people: in the terminal, in a chart, and in a report."""
