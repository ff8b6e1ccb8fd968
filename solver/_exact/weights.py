"""The weights of move ordering, as `benchmarks/tune_ordering.py` prints them.

They decide only how many nodes are searched, never a score.
"""

import numpy as np

# A weight for each kind of test: to put off a loss, to draw, to win, and to win early.
WEIGHTS = {
    "threats": (529, 674, 634, 611),
    "threat_on_own_row": (295, 238, 212, 216),
    "stacked_threats": (72, 193, 200, 186),
    "threat_one_up": (608, 649, 630, 557),
    "threat_two_up": (134, 189, 264, 315),
    "spoils_own_threat": (-119, -390, -357, -265),
    "replies": (-551, -399, -347, -284),
    "own_lines_extended": (231, 286, 307, 184),
    "own_lines_lost_to_block": (-524, -576, -451, -530),
    "opponent_lines_blocked": (181, 140, 191, 88),
    "opponent_started_lines_blocked": (89, 199, 93, 35),
    "on_own_disc": (170, 242, 268, 90),
    "off_centre": (-115, -36, -2, 37),
    "off_centre_nearby": (-55, 28, 48, -72),
}

TEST_KINDS = 4
WEIGHTS_DTYPE = np.dtype([(feature, np.int32, (TEST_KINDS,)) for feature in WEIGHTS])
