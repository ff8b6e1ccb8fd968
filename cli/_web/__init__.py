"""The sandbox that `cnsolve serve` runs: a page of static files, and the routes that it asks."""
