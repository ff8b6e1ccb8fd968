"""All numba plumbing, so that the kernels elsewhere read as plain game logic."""
