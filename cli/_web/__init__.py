"""The sandbox that `cnsolve serve` runs: a page of static files, and two routes that it asks."""
