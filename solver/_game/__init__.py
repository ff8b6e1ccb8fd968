"""The game itself: geometry, rules, scores and notation, for one position and for batches.

It may import `_jit` and `_support`, and loads numba only when a kernel first runs.
"""
