"""What a dataset is on disk: columns, splits, Parquet files, the manifest and unfinished work.

It imports nothing else from `data`.
"""
