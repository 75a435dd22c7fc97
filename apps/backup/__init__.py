"""Keeping the site's data safe: backup, restore, verify and rebuild."""
