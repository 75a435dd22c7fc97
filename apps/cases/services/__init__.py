"""Every write to a case base. Each checks the access of whoever asks."""
