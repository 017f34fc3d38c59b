"""A commit in, a Lake project out: checkout, dependencies and build caches."""
