"""The corpus as SQL tables, and the stories that are selected from it."""
