"""The experiments of `tagsite evaluate`.

Each subject is a module with a docstring, `add_arguments(parser)` and `run(options)`, which yields
`Result` tables. Experiments call the same ranking code as the site does.
"""
