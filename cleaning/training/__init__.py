"""Fits the note model to labelled chapters, and scores the cleaner on them."""
