"""What the text of one header or one cell means."""
