"""Alembic migrations, which `Store.migrate` runs."""
