"""The depth-limited engine: one alpha-beta search, for any board and for users' own games.

It may import `_game` and `_heuristics`. Only `_search` runs it on Connect-N positions.
"""
