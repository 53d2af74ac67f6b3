"""The database that the server, the worker and the recovery job share."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path


def connect() -> sqlite3.Connection:
    connection = sqlite3.connect(os.environ["SHOP_DB"], timeout=30, isolation_level=None)
    connection.row_factory = sqlite3.Row
    return connection


def migrate() -> None:
    with closing(connect()) as connection:
        connection.executescript(Path(__file__).with_name("schema.sql").read_text())


def run(sql: str, *values: object) -> list[sqlite3.Row]:
    """Run and commit one statement."""
    with closing(connect()) as connection:
        return connection.execute(sql, values).fetchall()


@contextmanager
def transaction() -> Iterator[sqlite3.Connection]:
    """Hold the write lock, so that what is read stays true until the commit. With PostgreSQL or
    MySQL, read the row with SELECT ... FOR UPDATE."""
    with closing(connect()) as connection, connection:
        connection.execute("BEGIN IMMEDIATE")
        yield connection
