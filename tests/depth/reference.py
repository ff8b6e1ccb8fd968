"""The heuristics and minimax as their definitions read, with no thought for speed."""

from fractions import Fraction

UPWARD = [(0, 1), (-1, 0), (-1, 1), (-1, -1)]


def scans(position, directions):
    """The cells' contents along every `connect` cells in a row that start anywhere."""
    geometry = position.geometry
    rows = position.board.reshape(geometry.height, geometry.width).tolist()
    for row in range(geometry.height):
        for column in range(geometry.width):
            for down, right in directions:
                cells = [(row + down * k, column + right * k) for k in range(geometry.connect)]
                if all(0 <= r < geometry.height and 0 <= c < geometry.width for r, c in cells):
                    yield cells, [rows[r][c] for r, c in cells]


def rays(position, player):
    total = 0
    for _, (disc, *ray) in scans(position, UPWARD + [(-down, -right) for down, right in UPWARD]):
        if disc and 3 - disc not in ray:
            total += (ray.count(0) + 2 * ray.count(disc)) * (1 if disc == player else -1)
    return total


def runs(position, player):
    total = 0
    for _, scan in scans(position, UPWARD):
        if scan[0] and 3 - scan[0] not in scan:
            factor = {0: 1000, 1: 100}.get(scan.count(0), 1)
            total += scan.count(scan[0]) * factor * (1 if scan[0] == player else -1)
    return total


def windows(position, player):
    width, total = position.geometry.width, 0
    for _, window in scans(position, UPWARD):
        if player in window and 3 - player not in window:
            total += {1: 100, 2: 10}.get(window.count(0), 1)
        elif 3 - player in window and player not in window:
            total -= {1: 120, 2: 12}.get(window.count(0), 1)
    for cell, disc in enumerate(position.board.tolist()):
        if disc and cell % width in ((width - 1) // 2, width // 2):
            total += 6 if disc == player else -6
    return total


def threats(position, player):
    geometry, board = position.geometry, position.board.tolist()
    found = {1: set(), 2: set()}
    for cells, window in scans(position, UPWARD):
        if window.count(0) == 1 and len(set(window)) == 2:
            found[max(window)].add(cells[window.index(0)])
    total = Fraction(0)
    for column in range(geometry.width):
        empty_rows = board[column :: geometry.width].count(0)
        for drops, row in enumerate(reversed(range(empty_rows)), 1):
            own, other = (row, column) in found[player], (row, column) in found[3 - player]
            if own and other:
                break
            total += Fraction(own - other, drops)
    return float(total)


HEURISTICS = {"rays": rays, "runs": runs, "threats": threats, "windows": windows}


def minimax_move_values(position, depth, heuristic):
    """Each column's value, or None. Inside, (result, detail) ranks results above estimates."""

    def value(node, ply):
        if node.winner:
            sign = 1 if node.winner == position.player else -1
            return sign, sign * 1_000_000 / (ply + 1)
        if node.is_over:
            return 0, 0
        if ply == depth:
            return 0, heuristic(node, position.player)
        choose = max if node.player == position.player else min
        return choose(value(node.play(column), ply + 1) for column in node.legal_moves)

    return tuple(
        value(position.play(column), 1)[1] if column in position.legal_moves else None
        for column in range(position.geometry.width)
    )
