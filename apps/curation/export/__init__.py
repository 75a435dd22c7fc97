"""Taking photos out: files, sidecars and a manifest, into a folder or a streamed zip."""
