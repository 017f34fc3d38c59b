"""Run the migrations on the caller's connection, or on the database that the settings name."""

from alembic import context
from sqlalchemy import Connection

from settings.server import Settings
from store.database import Store
from store.tables import Job


def run(connection: Connection) -> None:
    context.configure(connection=connection, target_metadata=Job.metadata, render_as_batch=True)
    with context.begin_transaction():
        context.run_migrations()


if given := context.config.attributes.get("connection"):
    run(given)
else:
    with Store(Settings.load().database).write() as db:
        run(db.connection())
