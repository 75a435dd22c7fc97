"""Learning the concept net. Each step publishes what the next one reads.

`plan` picks the concepts and their photos, `training` learns one concept, `appearance` compares
the concepts' models, `concept_net` blends the signals and lays them out, and `doubts` checks tags.
"""
