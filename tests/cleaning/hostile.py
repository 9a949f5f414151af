"""Repeated, each of these makes a paragraph on which some careless pattern would take quadratic time."""

HOSTILE = (
    "a", " ", "(A/N: ", "a.", "a@", "~*", "word . ", "“…” ",
    "(", "()", "(lol) ", ". ", "-", "xo", "http://", "www.", "a . com ", "A/N ", "I don't own ",
    "by ", "1", "'", "a'", "中", "e\u0301", "\u0301\u0323", "chapter ", "PenName1 ", "\t", "@a",
    "<p>", "</p><a b=c ", "&amp;", "Ã© ", "Hi, PenName42 here! ",
)  # fmt: skip
