"""What a dataset is on disk: columns, splits, Parquet files, checksums and unfinished work.

It imports nothing else from `data`.
"""
