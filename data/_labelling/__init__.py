"""Stage two of a dataset: solving its positions, here or on a cluster, with checkpoints."""
