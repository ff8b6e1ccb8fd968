"""Solving a dataset's positions, here or on a cluster, and saving the work as it goes.

It may import `_storage`.
"""
