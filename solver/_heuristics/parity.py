"""The weights of the `parity` heuristic, as printed by benchmarks/fit_parity.py.

They are hundredths of the log odds of winning. Each set is the worth of windows, then of threats.
Windows have a block for the opener and one for the closer (see evaluation.py), and in it a row for
1, 2, 3, and 4 or more discs missing. The columns are: upright; in an even row; in an odd row; and
diagonal, with 0, 1, 2, 3 or 4 of its gaps in odd rows.
"""

FOR_SHORT_LINES = (
    [
        [
            [14, 17, 13, 11, -4, 0, 0, 0],
            [13, 18, 34, 10, 21, 26, 0, 0],
            [3, 3, 12, 0, 5, 14, 0, 0],
            [0, 0, 0, 0, 0, 0, 0, 0],
        ],
        [
            [1, 17, 15, -4, 14, 0, 0, 0],
            [19, 29, 29, 12, 20, 11, 0, 0],
            [0, 1, 18, 0, 6, 11, 0, 0],
            [0, 0, 0, 0, 0, 0, 0, 0],
        ],
    ],
    [100, 39, 17, 53, 50, 151, 77],
)
FOR_LONG_LINES = (
    [
        [
            [10, 3, 26, 13, 2, 0, 0, 0],
            [0, 11, 59, 13, 27, 74, 0, 0],
            [-1, 6, 21, 15, 14, 21, 22, 0],
            [-1, 7, 11, 0, 3, 3, 8, 0],
        ],
        [
            [2, 35, -4, 12, 13, 0, 0, 0],
            [0, 60, 8, 44, 26, 34, 0, 0],
            [3, 22, 11, 3, 20, 14, 39, 0],
            [5, 8, 8, 0, 12, 2, 9, 0],
        ],
    ],
    [54, 77, 10, 21, 94, 255, 70],
)
