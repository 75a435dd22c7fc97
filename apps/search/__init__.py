"""What a query means, ranking, facets, and the pages that show photos."""
