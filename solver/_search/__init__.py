"""The one way to ask the engines: a limit goes in, and what was proven or estimated comes out.

It may import both engines. `Solver` is its public front, and the agents use it directly.
"""
