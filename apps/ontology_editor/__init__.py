"""The pages and endpoints of ontologies. They lie above `cases`, to count what an edit touches."""
