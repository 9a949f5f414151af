"""Runs each system on each instance."""
