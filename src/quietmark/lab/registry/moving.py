"""Points `mlflow.db` at its own workspace's files, after the folder was moved or copied.

MLflow makes every local address absolute, and has no call that changes a run's. Left alone, a copy
would read, write and delete the original's files.
"""

import sqlite3
from contextlib import closing
from pathlib import Path

from mlflow import MlflowClient
from mlflow.entities import ViewType

# Asked of SQLite, so that nothing here depends on how MLflow names or arranges its tables.
_ALL_COLUMNS = """
    SELECT tables.name, columns.name
    FROM sqlite_master AS tables, pragma_table_info(tables.name) AS columns
    WHERE tables.type = 'table'
"""


def follow_move(client: MlflowClient, database: Path, artifacts: Path) -> None:
    for experiment in client.search_experiments(ViewType.ALL):
        stored = Path(experiment.artifact_location).parent
        is_ours = stored.parts[-2:] == artifacts.parts[-2:]
        if is_ours and stored != artifacts:
            _replace_prefix(database, f"{stored}/", f"{artifacts}/")


def _replace_prefix(database: Path, old: str, new: str) -> None:
    """In every value that starts with it, and in one transaction."""
    with closing(sqlite3.connect(database, timeout=60)) as connection, connection:
        for table, column in connection.execute(_ALL_COLUMNS).fetchall():
            connection.execute(
                f'UPDATE "{table}" SET "{column}" = :new || substr("{column}", length(:old) + 1) '
                f'WHERE substr("{column}", 1, length(:old)) = :old',
                {"old": old, "new": new},
            )
