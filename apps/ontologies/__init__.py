"""Terms and their relations, with their history, releases and files."""
