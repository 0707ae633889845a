"""Checks each notice against the others. It only chooses among the readings of a value, or doubts one."""
