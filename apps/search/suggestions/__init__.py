"""Tags that a photo lacks and probably deserves. They stay apart from its tags until accepted."""
