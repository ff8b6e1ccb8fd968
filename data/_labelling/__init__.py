"""Solving the positions of a dataset or a book, here or on a cluster, saving as it goes.

It may import `_storage`.
"""
