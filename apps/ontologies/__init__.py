"""Terms and their relations: curation with history, import and export."""
