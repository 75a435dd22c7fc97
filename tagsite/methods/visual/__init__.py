"""Visual language models and the concept net (Wu et al., "Flickr Distance")."""
