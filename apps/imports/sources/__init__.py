"""Each module reads one kind of companion file, and tells the candidates what it says."""
