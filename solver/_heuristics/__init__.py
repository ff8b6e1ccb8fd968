"""Heuristics, which estimate how good a position is. Each has a file; `catalogue` names them.

It may import `_game`. A heuristic is a set of weights, which the depth-limited engine adds up.
"""
