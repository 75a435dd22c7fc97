"""The picture-and-text model, and the vector that it gives each photo and tag."""
