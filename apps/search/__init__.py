"""The query language, the index, ranking, facets, and the pages that show them."""
