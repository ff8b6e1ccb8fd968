"""The two halves of `cnsolve solve`: finding the answer to each line, and printing it."""
