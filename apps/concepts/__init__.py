"""How related two tags are, and the concept net with its pages."""
