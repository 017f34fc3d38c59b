"""Column types that behave the same on SQLite and PostgreSQL."""

from datetime import UTC, datetime
from enum import StrEnum
from typing import Annotated, Any

import sqlalchemy as sa
from sqlalchemy.orm import DeclarativeBase, mapped_column


def now() -> datetime:
    return datetime.now(UTC)


class Text(sa.TypeDecorator[str]):
    """Any text. PostgreSQL refuses NUL, which a Lean message or a model's reply can hold."""

    impl = sa.Text
    cache_ok = True

    def process_bind_param(self, value: str | None, dialect: sa.Dialect) -> str | None:
        return value and value.replace("\0", "\N{REPLACEMENT CHARACTER}")


class Instant(sa.TypeDecorator[datetime]):
    """A time in UTC. SQLite keeps no zone, so neither database is given one."""

    impl = sa.DateTime
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: sa.Dialect) -> datetime | None:
        return value and value.astimezone(UTC).replace(tzinfo=None)

    def process_result_value(self, value: datetime | None, dialect: sa.Dialect) -> datetime | None:
        return value and value.replace(tzinfo=UTC)


# SQLite numbers a key by itself only when its type is spelled INTEGER.
BIG = sa.BigInteger().with_variant(sa.Integer(), "sqlite")

Id = Annotated[int, mapped_column(BIG, primary_key=True)]
Created = Annotated[datetime, mapped_column(default=now)]
Object = Annotated[dict[str, Any], mapped_column(sa.JSON, default=dict)]
Array = Annotated[list[Any], mapped_column(sa.JSON, default=list)]


class Table(DeclarativeBase):
    metadata = sa.MetaData(
        naming_convention={
            "ix": "ix_%(table_name)s_%(column_0_N_name)s",
            "uq": "uq_%(table_name)s_%(column_0_N_name)s",
            "fk": "fk_%(table_name)s_%(column_0_name)s",
            "pk": "pk_%(table_name)s",
        }
    )
    type_annotation_map = {  # noqa: RUF012
        int: BIG,
        str: Text,
        datetime: Instant,
        StrEnum: sa.Enum(
            StrEnum,
            native_enum=False,
            length=16,
            values_callable=lambda members: [member.value for member in members],
        ),
    }
