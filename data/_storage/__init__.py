"""Stage three of a dataset, and all else on disk: unfinished work, shuffling, shards."""
