"""Finds the tables on a notice's pages, and cuts them into rows of cells."""
