"""The concept net as one viewer may see it: its pages, endpoints and uses in search."""
