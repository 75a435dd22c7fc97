"""Relatedness of tags and of tag lists.

Many lists travel as two arrays: list `r` is `terms[offsets[r]:offsets[r + 1]]`, in its own order.
"""
