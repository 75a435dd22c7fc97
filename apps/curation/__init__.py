"""Work on many photos at once: bulk edits, tag rules, albums and export."""
