"""The raw stories on disk: storing, merging and erasing them."""
