"""Opening books: their file format, finding the installed ones, and the files of a build.

It may import `_game`. The exact engine looks positions up in them; see `_exact/book_probe.py`.
"""
