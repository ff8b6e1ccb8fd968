"""Reading a finished dataset: `inspect` counts it, `verify` checks it, `grade` marks a model.

It may import every other folder of `data`.
"""
