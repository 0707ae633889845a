"""Key-information extraction: which entity answers which prompt."""
