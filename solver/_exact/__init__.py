"""The exact engine: alpha-beta on bitboards, to the end of the game."""
