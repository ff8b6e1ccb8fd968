"""Playing against a referee's clock, where a late move loses."""
