"""The paths that the user named: finding the files below them, and opening each."""
