"""The depth-limited engine: one alpha-beta search, for any board and for users' own games."""
