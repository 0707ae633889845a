"""Files to pages: words, ruling lines and, where there is no text, pixels."""
