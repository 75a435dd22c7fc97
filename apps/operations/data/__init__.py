"""Looking after what a site has stored: backup, restore, verify and rebuild."""
