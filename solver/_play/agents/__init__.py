"""Agents: things that choose a column, each named by a short string."""
