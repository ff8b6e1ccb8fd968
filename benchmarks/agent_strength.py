"""Plays `best` against depth-6 `minimax` with each classic heuristic, from random openings."""

import argparse

from cnsolve import Geometry, play_match

GEOMETRIES = [Geometry(7, 6, 4), Geometry(10, 8, 4), Geometry(7, 6, 5), Geometry(10, 8, 5)]
HEURISTICS = ["rays", "runs", "threats", "windows"]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=10, help="in each of the 16 pairings")
    parser.add_argument("--agent", default="best:time=0.1")
    parser.add_argument("--opening-plies", type=int, default=2)
    arguments = parser.parse_args()

    print(f"{arguments.agent}: share of points (wins-draws-losses)\n")
    print("| Board |", " | ".join(f"`{each}`" for each in HEURISTICS), "|")
    print("|---" * (1 + len(HEURISTICS)) + "|")
    for geometry in GEOMETRIES:
        cells = []
        for heuristic in HEURISTICS:
            [pairing] = play_match(
                [arguments.agent, f"minimax:depth=6,heuristic={heuristic}"],
                geometry,
                games=arguments.games,
                opening_plies=arguments.opening_plies,
            )
            cells.append(
                f"{pairing.a_rate:.0%} ({pairing.a_wins}-{pairing.draws}-{pairing.b_wins})"
            )
        print(f"| {geometry} |", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
