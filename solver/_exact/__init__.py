"""The exact engine: alpha-beta on bitboards, to the end of the game. Start at `search.py`.

It may import `_game` and `_books`. Only `_search` imports it.
"""
