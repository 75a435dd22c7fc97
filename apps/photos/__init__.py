"""Photos, their ordered tags, who may see them, and the log of changes to them."""
