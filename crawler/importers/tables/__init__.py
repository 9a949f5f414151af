"""Tables with a story or a chapter in each row."""
