"""The search index: what a worker published, followed by the photos changed since.

A photo is a row. A changed photo gets a new row at the end and its old row is marked dead, so
bringing the index up to date costs what changed and not what exists.
"""
