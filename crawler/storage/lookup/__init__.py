"""Finds the raw rows that have a label or repeat a text, without reading the others."""
