"""Reading users' own files of positions and predictions, as a stream.

It may import `_storage` and `_dataset`.
"""
