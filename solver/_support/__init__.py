"""Plumbing that knows nothing of the game: errors, limits, resources, threads, files, progress.

It imports nothing else of cnsolve's.
"""
