"""How a workspace keeps its files whole, private and readable by later releases."""
