"""The game itself: geometry, rules, scores and notation, for one position and for batches.

It may import `_jit` and `_support`. Importing `Position` or the rules does not load numba.
"""
