"""Pairs of texts for verification."""
