"""Choosing a dataset's positions. The same seed always chooses the same ones.

It may import `_dataset`, `_reading` and `_labelling`.
"""
