"""What `cnsolve solve` asks about every line."""

from dataclasses import dataclass

from cnsolve._search.policy import check_engine_choice
from cnsolve._support.errors import OptionError


@dataclass(frozen=True)
class Question:
    all_moves: bool
    weak: bool
    depth: int | None
    heuristic: str | None
    time: float | None
    nodes: int | None

    def __post_init__(self) -> None:
        check_engine_choice(weak=self.weak, depth=self.depth, heuristic=self.heuristic)
        if self.depth is not None and self.has_budget:
            raise OptionError("--time and --nodes limit proofs, so they cannot go with --depth")

    @property
    def has_budget(self) -> bool:
        return self.time is not None or self.nodes is not None

    @property
    def name(self) -> str:
        """What a result is called: `score`, say, and then the columns' are `move_scores`."""
        return "value" if self.depth is not None else "outcome" if self.weak else "score"
