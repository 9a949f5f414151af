"""Pre-trained language models behind one interface."""
