"""The systems that count characters or words."""
