"""Learning the concept net. Each step publishes what the next one reads.

`plan` picks the concepts and their photos, `training` learns one concept, `appearance` compares
the concepts' models, `atlas` blends every signal and lays the net out, and `doubts` checks tags.
"""
