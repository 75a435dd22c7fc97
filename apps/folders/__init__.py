"""Linked folders: pictures that are used where they lie, and are never changed."""
