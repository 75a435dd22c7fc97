"""What the pages, endpoints and commands of curation read."""
