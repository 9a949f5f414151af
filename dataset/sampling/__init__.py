"""Chooses the instances of each experiment, and draws their chunks."""
