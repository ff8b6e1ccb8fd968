"""Opening books: their format, where a position belongs in one, and finding the installed ones.

`data/_book.py` builds them, and `_exact/book_probe.py` looks positions up in them.
"""
