"""Plain texts and published corpora, whose labels lie beside the text."""
