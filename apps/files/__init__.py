"""Storing files, decoding pictures and reading tables."""
