"""The weights of move ordering, as `benchmarks/tune_ordering.py` prints them.

They decide only how many nodes are searched, never a score.
"""

import numpy as np

from cnsolve._jit.records import Int64s

# One weight for each kind of target score: below 0 (delay a loss), 0, 1, and above 1 (win early).
_SHORT_LINES = {
    "threats": (460, 689, 659, 549),
    "threat_on_own_row": (414, 402, 338, 281),
    "stacked_threats": (-21, 101, 113, 169),
    "threat_one_up": (618, 739, 761, 557),
    "threat_two_up": (207, 173, 250, 221),
    "spoils_own_threat": (-147, -500, -316, -228),
    "replies": (-513, -430, -341, -305),
    "own_lines_extended": (247, 386, 401, 232),
    "own_lines_lost_to_block": (-596, -610, -569, -648),
    "opponent_lines_blocked": (144, 100, 142, 99),
    "opponent_started_lines_blocked": (162, 203, 90, 16),
    "on_own_disc": (242, 264, 287, 174),
    "off_centre": (-70, -57, -1, 16),
    "off_centre_nearby": (-119, -31, 13, -10),
}
_LONG_LINES = {
    "threats": (396, 548, 582, 1011),
    "threat_on_own_row": (572, 705, 519, 417),
    "stacked_threats": (9, 185, 305, 500),
    "threat_one_up": (962, 942, 1033, 856),
    "threat_two_up": (125, 206, 50, 442),
    "spoils_own_threat": (-4, -554, -148, -253),
    "replies": (-534, -450, -379, -477),
    "own_lines_extended": (251, 392, 432, 405),
    "own_lines_lost_to_block": (-414, -365, -535, -815),
    "opponent_lines_blocked": (317, 297, 124, 17),
    "opponent_started_lines_blocked": (774, 1031, 462, 479),
    "on_own_disc": (239, 210, 57, 50),
    "off_centre": (-50, -108, 54, -31),
    "off_centre_nearby": (-262, -156, -53, 77),
}

FEATURES = tuple(_SHORT_LINES)


def weights_for(connect: int) -> Int64s:
    """A row of weights for each kind of target score."""
    weights = _SHORT_LINES if connect <= 4 else _LONG_LINES
    return np.array([weights[feature] for feature in FEATURES], np.int64).T.copy()
