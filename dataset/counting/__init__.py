"""Counts the problems that a corpus allows, and advises on sizes."""
