"""Users' own files: text, CSV, JSON Lines and Parquet, read as a stream."""
