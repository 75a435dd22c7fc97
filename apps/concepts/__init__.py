"""How related two tags are, from every source."""
