"""Connections, transactions and migrations."""

from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager
from importlib.resources import files
from pathlib import Path
from typing import Any

import sqlalchemy as sa
from filelock import FileLock
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.orm import Session, sessionmaker

from settings.base import SettingsError
from store.columns import Table

MIGRATION_LOCK = 0x6C656D6D61


class Store:
    """The database. Rows stay readable after their transaction has ended."""

    def __init__(self, url: str) -> None:
        self.engine = _engine(url)
        self._readers = sessionmaker(self.engine, expire_on_commit=False)
        self._writers = sessionmaker(
            self.engine.execution_options(writes=True), expire_on_commit=False
        )

    def read(self) -> Session:
        """A session for queries, which never waits for a writer. Use it in `with`."""
        return self._readers()

    def write(self) -> AbstractContextManager[Session]:
        """A transaction, committed when the block ends. On SQLite it holds up all other writers."""
        return self._writers.begin()

    def migrate(self) -> None:
        """Bring the tables up to date. Several processes may do so at once."""
        from alembic import command, config  # Slow to import, and needed only at start-up.

        with self.write() as db:
            if self.engine.name == "postgresql":
                db.execute(sa.select(sa.func.pg_advisory_xact_lock(MIGRATION_LOCK)))
            alembic = config.Config(attributes={"connection": db.connection()})
            alembic.set_main_option("script_location", str(files("migrations")).replace("%", "%%"))
            command.upgrade(alembic, "head")

    def close(self) -> None:
        """Drop the connections, as is needed before a fork. New ones open on demand."""
        self.engine.dispose()


def insert_new(db: Session, table: type[Table], rows: Sequence[Mapping[str, Any]]) -> int:
    """Insert the rows whose key is not there yet, and count them."""
    if not rows:
        return 0
    insert = sqlite.insert if db.get_bind().dialect.name == "sqlite" else postgresql.insert
    statement = insert(table).on_conflict_do_nothing().returning(*table.__mapper__.primary_key)
    return len(db.connection().execute(statement, rows).all())


def _engine(address: str) -> sa.Engine:
    advice = "LEMMABOT_DATABASE_URL must be postgresql://USER:PASSWORD@HOST/NAME or sqlite:///FILE."
    try:
        url = sa.make_url(address)
    except sa.exc.ArgumentError, ValueError:
        raise SettingsError(advice) from None
    if url.get_backend_name() in ("postgres", "postgresql"):
        return sa.create_engine(
            url.set(drivername="postgresql+psycopg"),
            pool_pre_ping=True,
            hide_parameters=True,
            connect_args={"connect_timeout": 5, "client_encoding": "utf8"},
        )
    if url.get_backend_name() != "sqlite" or not url.database:
        raise SettingsError(advice)
    return _sqlite_engine(url, Path(url.database))


def _sqlite_engine(url: sa.URL, file: Path) -> sa.Engine:
    file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    engine = sa.create_engine(
        url, hide_parameters=True, connect_args={"timeout": 30, "isolation_level": None}
    )

    @sa.event.listens_for(engine, "connect")
    def configure(connection: Any, _: object) -> None:
        connection.execute("PRAGMA foreign_keys = ON")
        # SQLite does not wait for its turn when it changes the journal mode.
        with FileLock(f"{file}.lock"):
            connection.execute("PRAGMA journal_mode = WAL")

    @sa.event.listens_for(engine, "begin")
    def begin(connection: sa.Connection) -> None:
        # A transaction that read first cannot wait for the write lock, so take it at the start.
        writes = connection.get_execution_options().get("writes")
        connection.exec_driver_sql("BEGIN IMMEDIATE" if writes else "BEGIN")

    return engine
