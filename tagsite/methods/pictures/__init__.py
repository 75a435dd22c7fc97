"""Ranking by the vectors that a picture-and-text model gives photos and words."""
