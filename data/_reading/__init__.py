"""Reading users' own files of positions and predictions, as a stream.

`files` opens a container as a `table`, by way of `delimited`, `json_files`, `parquet_files` or
`arrays`. `columns` finds the positions in it, `values` hands them to `_game/reading`, and
`positions` puts these steps together. It may import `_storage` and `_dataset`.
"""
