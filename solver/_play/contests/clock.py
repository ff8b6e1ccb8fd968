"""How much of a time bank to spend on one move."""

from cnsolve._support.stopping import Stop

_LATENCY_SECONDS = 0.1
"""The time allowed for the answer to reach the referee."""

_INCREMENTS_KEPT = 4
"""This many increments stay in the bank, in case the machine stalls."""


class Clock:
    """One move's clock. The answer is due in `bank` seconds, and then earns `increment` more.

    Each property is in seconds from now.
    """

    def __init__(self, bank: float, increment: float) -> None:
        self._flag_fall = Stop(bank)
        self._increment = increment

    @property
    def thinking_time(self) -> float:
        """How long to search. Early moves get the most, since later ones are solved at once."""
        return self._spending(1 / 6)

    @property
    def waiting_time(self) -> float:
        """How long to wait for an engine that is not ready. Its moves are worth a long wait."""
        return self._spending(2 / 3)

    @property
    def last_moment(self) -> float:
        """When to give up on a search that has overrun, and answer without it."""
        return 0.8 * self._bank()

    def _spending(self, share_of_surplus: float) -> float:
        bank = self._bank()
        surplus = max(0, bank - _INCREMENTS_KEPT * self._increment)
        return min(0.75 * self._increment + share_of_surplus * surplus, 0.7 * bank)

    def _bank(self) -> float:
        return max(0, self._flag_fall.seconds_left() - _LATENCY_SECONDS)
