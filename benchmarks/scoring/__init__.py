"""Scores, their intervals and their comparisons."""
