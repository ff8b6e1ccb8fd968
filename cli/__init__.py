"""The `cnsolve` command. Nothing here is meant to be imported."""
