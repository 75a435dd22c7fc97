"""Page counts and sample pictures from outside services, which an admin must switch on."""
