"""The records, the forms' wording and the geometry that every other layer speaks of."""
