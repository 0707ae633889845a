"""Text as filers write it to typed values."""
