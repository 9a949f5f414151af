"""Finds stories that are copies of others."""
