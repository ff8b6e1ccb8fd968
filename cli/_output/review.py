"""A review as a person reads it: each move with the result before and after, and what decided."""

from cnsolve._game.notation import SYMBOLS
from cnsolve._review import Review, ReviewedMove, holds_the_outcome, proven_outcome
from cnsolve.cli._output.analysis import expected_in_brief
from cnsolve.cli._output.boards import columns_in_words
from cnsolve.cli._output.tables import plain_table

_OUTCOMES = {1: "win", 0: "draw", -1: "loss"}
_HEADINGS = ["move", "", "column", "before", "after", "verdict", "better"]
_ESTIMATES = (
    "A number with ~ is an estimate for the player who moves, from -1 (a loss) to +1 (a win)."
)


def review_text(review: Review, zero_based: bool) -> str:
    rows = [_row(move, zero_based) for move in review.moves]
    table = plain_table([_HEADINGS, *rows], text_columns=len(_HEADINGS))
    key = [_ESTIMATES] if "~" in table else []
    return "\n".join([table, "", *key, _conclusion(review, zero_based)])


def mistake_in_words(move: ReviewedMove, zero_based: bool = False) -> str:
    """Such as `X played 2, giving up a draw that 3 would have kept`."""
    given_up = "a win" if move.bounds_before[0] > 0 else "a draw"
    if proven_outcome(move.bounds_before) is None:
        given_up = "at least a draw"
    played, *better = (str(each + (not zero_based)) for each in (move.column, *move.best_moves))
    player, kept_by = SYMBOLS[move.player], " or ".join(better)
    return f"{player} played {played}, giving up {given_up} that {kept_by} would have kept"


def _row(move: ReviewedMove, zero_based: bool) -> list[str]:
    better = (
        ""
        if move.column in move.best_moves
        else columns_in_words(move.best_moves, zero_based=zero_based)
    )
    return [
        str(move.ply + 1),
        SYMBOLS[move.player],
        columns_in_words([move.column], zero_based=zero_based),
        _result(move.bounds_before, move.expected_before),
        _result(move.bounds_after, move.expected_after),
        "MISTAKE" if move.verdict == "mistake" else move.verdict,
        f"perhaps {better}" if better and move.verdict == "unsettled" else better,
    ]


def _result(bounds: tuple[int, int], expected: float) -> str:
    if (outcome := proven_outcome(bounds)) is None:
        return f"~{expected_in_brief(expected)}"
    return _OUTCOMES[outcome] + (f" {bounds[0]:+}" if outcome and bounds[0] == bounds[1] else "")


def _conclusion(review: Review, zero_based: bool) -> str:
    last, so_far = review.moves[-1], "" if review.game.is_over else " so far"
    if move := review.deciding_move:
        return (
            f"Move {move.ply + 1} decided the game{so_far}: {mistake_in_words(move, zero_based)}."
        )
    if (outcome := proven_outcome(last.bounds_after)) is None:
        return "No move is proven to have decided the game so far."
    result = (
        f"a win for {SYMBOLS[last.player if outcome > 0 else 3 - last.player]}"
        if outcome
        else "a draw"
    )
    open_moves = [move.ply + 1 for move in review.moves if not holds_the_outcome(move)]
    if not open_moves:
        return f"No move changed the result{so_far}: it was {result} from the start."
    return (
        f"The game was decided by move {open_moves[-1]} at the latest: "
        f"from there on it was {result}. A longer --time may show more."
    )
