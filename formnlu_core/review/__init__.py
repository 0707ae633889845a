"""Settling held values, and correcting published ones."""
