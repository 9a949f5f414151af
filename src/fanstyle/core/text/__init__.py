"""Tokens, languages and hashes of text."""
