"""Sampled instances on disk: writing, checking and erasing them."""
