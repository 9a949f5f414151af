"""Whether two texts have one author."""
