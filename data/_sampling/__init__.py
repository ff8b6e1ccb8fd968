"""Stage one of a dataset: choosing distinct positions. It is cheap, seeded and sequential."""
