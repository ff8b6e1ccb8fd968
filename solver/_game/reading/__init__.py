"""What a user's text means: moves, or cells in a spelling that the rules of the game choose.

`texts` sorts texts into moves and cells, with the help of `grids`, `squares` and `links`. The
result is a batch of `rows`. `choosing` finds the `spelling` that turns their cells into boards.
Nothing here imports `Position`, which is built on it.
"""
