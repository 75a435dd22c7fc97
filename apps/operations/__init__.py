"""What spans the whole site: running it, the demo, and measuring it."""
