"""A small collection to try the site on: some real photos, and enough drawings for a net."""
