"""Pages to entities in the paper's seven classes."""
