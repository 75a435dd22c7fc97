"""Bringing in whole collections: folders, zips, manifests and other services' exports."""
