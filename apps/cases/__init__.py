"""Case bases: cases described with an ontology, their images, and similar-case search."""
