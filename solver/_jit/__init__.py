"""All numba plumbing, so that the kernels elsewhere read as plain game logic.

It may import `_support`. Importing `decorators` or `records` does not load numba.
"""
