"""Every write that spans many photos."""
