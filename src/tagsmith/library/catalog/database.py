"""The catalog: one SQLite file for all of a user's libraries."""

import json
import os
import sqlite3
from collections.abc import Generator, Iterable, Mapping, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from platformdirs import user_data_path

from tagsmith.errors import TagsmithError, format_error
from tagsmith.library.catalog.records import DecisionType, FeatureKey, FileRecord, MarksKey, MarksRecord
from tagsmith.library.catalog.schema import APPLICATION_ID, MIGRATIONS

type Vector = NDArray[np.float32]
type DecisionRow = tuple[bytes, str, DecisionType | None]  # fingerprint, word and decision; None deletes the row
type DecisionsByFingerprint = dict[bytes, dict[str, DecisionType]]

_BUSY_TIMEOUT_SECONDS = 300
_PATH_IN_RANGE = "path >= ? AND path < ?"
_STORED_DTYPE = np.dtype("<f2")


def get_default_catalog_directory() -> Path:
    return Path(os.environ.get("TAGSMITH_CATALOG") or user_data_path("tagsmith", appauthor=False)).expanduser()


@contextmanager
def open_catalog(directory: Path) -> Generator[Catalog]:
    """Open the catalog, creating or migrating it if needed. A SQLite error in the block becomes a ``TagsmithError``."""
    path = directory / "catalog.sqlite"
    try:
        directory.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise TagsmithError(f"cannot create the catalog directory {directory}: {format_error(error)}") from error
    try:
        with closing(sqlite3.connect(path, timeout=_BUSY_TIMEOUT_SECONDS, isolation_level=None)) as connection:
            catalog = Catalog(connection, path)
            catalog.migrate()
            yield catalog
    except sqlite3.Error as error:
        raise TagsmithError(f"cannot use the catalog {path}: {error}") from error


class Catalog:
    """One connection. Each method that writes is one idempotent transaction, so concurrent runs may repeat a write."""

    def __init__(self, connection: sqlite3.Connection, path: Path) -> None:
        self._connection, self._path = connection, path
        connection.execute("PRAGMA foreign_keys = ON")

    def migrate(self) -> None:
        if self._read_version() < len(MIGRATIONS):
            with self._begin_write() as connection:
                for migration in MIGRATIONS[self._read_version() :]:
                    for statement in migration:
                        connection.execute(statement)
                connection.execute(f"PRAGMA application_id = {APPLICATION_ID}")
                connection.execute(f"PRAGMA user_version = {len(MIGRATIONS)}")

    def load_roots(self) -> list[Path]:
        return [Path(os.fsdecode(root)) for (root,) in self._connection.execute("SELECT root FROM libraries")]

    def add_root(self, root: Path, absorbed_roots: Iterable[Path]) -> None:
        with self._begin_write() as connection:
            connection.executemany("DELETE FROM libraries WHERE root = ?", ((bytes(path),) for path in absorbed_roots))
            connection.execute("INSERT OR IGNORE INTO libraries VALUES (?)", (bytes(root),))

    def load_files(self, root: Path) -> dict[str, FileRecord]:
        """Return the records of the files under ``root``, by path."""
        rows = self._connection.execute(f"SELECT * FROM files WHERE {_PATH_IN_RANGE}", _get_path_range(root))
        records = (
            FileRecord(
                os.fsdecode(path),
                signature,
                fingerprint,
                orientation,
                capture_time,
                decoding_memory,
                {} if fields == "{}" else json.loads(fields),
                *remaining,
            )
            for path, signature, fingerprint, orientation, capture_time, decoding_memory, fields, *remaining in rows
        )
        return {record.path: record for record in records}

    def save_files(self, records: Sequence[FileRecord]) -> None:
        fingerprints = ((record.fingerprint,) for record in records if record.fingerprint)
        with self._begin_write() as connection:
            connection.executemany("INSERT OR IGNORE INTO photos VALUES (?)", fingerprints)
            connection.executemany(
                "INSERT OR REPLACE INTO files VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", map(_serialize_file, records)
            )

    def delete_files(self, paths: Iterable[str]) -> None:
        with self._begin_write() as connection:
            connection.executemany("DELETE FROM files WHERE path = ?", ((os.fsencode(path),) for path in paths))

    def load_decisions(self, root: Path) -> DecisionsByFingerprint:
        """Return the decisions on the photos that have a file under ``root``."""
        return _group_decisions(self._select_for_photos_under("decisions", root))

    def load_photo_decisions(self, fingerprints: Iterable[bytes]) -> DecisionsByFingerprint:
        query = "SELECT * FROM decisions WHERE photo = ?"
        with self._begin_read() as connection:
            return _group_decisions(row for photo in fingerprints for row in connection.execute(query, (photo,)))

    def load_marks(self, root: Path) -> dict[MarksKey, MarksRecord]:
        """Return the marks of the photos that have a file under ``root``, including those saved under other paths."""
        return {
            (fingerprint, os.fsdecode(path), location): MarksRecord(marks, json.loads(removed_items))
            for fingerprint, path, location, marks, removed_items in self._select_for_photos_under("ledger", root)
        }

    def save_marks(self, records: Mapping[MarksKey, MarksRecord | None]) -> None:
        """Save marks records. None deletes one."""
        self.save_decisions((), records)

    def save_decisions(self, rows: Sequence[DecisionRow], records: Mapping[MarksKey, MarksRecord | None]) -> None:
        """Save decisions, in one transaction with the marks records that they were inferred from."""
        if not rows and not records:
            return
        with self._begin_write() as connection:
            for (fingerprint, path, location), record in records.items():
                key = fingerprint, os.fsencode(path), location
                connection.execute("DELETE FROM ledger WHERE photo = ? AND path = ? AND place = ?", key)
                if record:
                    values = *key, record.marks, json.dumps(record.removed_items)
                    connection.execute("INSERT INTO ledger VALUES (?, ?, ?, ?, ?)", values)
            for fingerprint, word, decision in rows:
                connection.execute("DELETE FROM decisions WHERE photo = ? AND keyword = ?", (fingerprint, word))
                if decision is not None:
                    connection.execute("INSERT INTO decisions VALUES (?, ?, ?)", (fingerprint, word, int(decision)))

    def find_missing_features(self, extractor_id: str, keys: Iterable[FeatureKey]) -> list[FeatureKey]:
        query = "SELECT 1 FROM features WHERE encoder = ? AND photo = ? AND orientation = ?"
        with self._begin_read() as connection:
            return [key for key in keys if not connection.execute(query, (extractor_id, *key)).fetchone()]

    def load_features(self, extractor_id: str, keys: Iterable[FeatureKey]) -> list[NDArray[np.float16]]:
        """Return the flattened features of each key, which must exist."""
        query = "SELECT vector FROM features WHERE encoder = ? AND photo = ? AND orientation = ?"
        with self._begin_read() as connection:
            blobs = (connection.execute(query, (extractor_id, *key)).fetchone()[0] for key in keys)
            return [np.frombuffer(blob, _STORED_DTYPE) for blob in blobs]

    def save_features(self, items: Iterable[tuple[FeatureKey, Mapping[str, Vector]]]) -> None:
        """Save each key's features, which are given by extractor id."""
        rows = (
            (extractor_id, *key, values.astype(_STORED_DTYPE).tobytes())
            for key, features in items
            for extractor_id, values in features.items()
        )
        with self._begin_write() as connection:
            connection.executemany("INSERT OR IGNORE INTO features VALUES (?, ?, ?, ?)", rows)

    def load_word_vectors(self, digests: Iterable[bytes]) -> dict[bytes, Vector]:
        """Return the vectors of those digests that have one."""
        query = "SELECT digest, vector FROM word_vectors WHERE digest = ?"
        with self._begin_read() as connection:
            rows = filter(None, (connection.execute(query, (digest,)).fetchone() for digest in digests))
            return {digest: np.frombuffer(blob, _STORED_DTYPE).astype(np.float32) for digest, blob in rows}

    def save_word_vectors(self, items: Iterable[tuple[bytes, Vector]]) -> None:
        rows = ((digest, vector.astype(_STORED_DTYPE).tobytes()) for digest, vector in items)
        with self._begin_write() as connection:
            connection.executemany("INSERT OR IGNORE INTO word_vectors VALUES (?, ?)", rows)

    def summarize_contents(self, root: Path) -> list[Any]:
        """Return JSON values that change with the files under ``root``, the stored features, or any decision."""
        with self._begin_read() as connection:
            files = f"SELECT count(*), total(problem != '') FROM files WHERE {_PATH_IN_RANGE}"
            # Features are only ever appended, so the last row identifies the table's state.
            features = "SELECT rowid, encoder, hex(photo) FROM features ORDER BY rowid DESC LIMIT 1"
            return [
                connection.execute(files, _get_path_range(root)).fetchone(),
                connection.execute(features).fetchone(),
                connection.execute("SELECT hex(photo), keyword, verdict FROM decisions").fetchall(),
            ]

    def _select_for_photos_under(self, table: str, root: Path) -> Iterable[Any]:
        if not self._connection.execute(f"SELECT 1 FROM {table} LIMIT 1").fetchone():
            return ()
        query = f"SELECT * FROM {table} WHERE photo IN (SELECT photo FROM files WHERE {_PATH_IN_RANGE})"
        return self._connection.execute(query, _get_path_range(root))

    def _read_version(self) -> int:
        query = "SELECT *, (SELECT count(*) FROM sqlite_master) FROM pragma_application_id, pragma_user_version"
        application_id, version, table_count = self._connection.execute(query).fetchone()
        if table_count and application_id != APPLICATION_ID:
            raise TagsmithError(f"{self._path} is another program's database: choose another catalog directory")
        if version > len(MIGRATIONS):
            raise TagsmithError(f"{self._path} has version {version}, from a newer tagsmith: upgrade to open it")
        return int(version)

    def _begin_write(self) -> sqlite3.Connection:
        # SQLite waits for the write lock only at the start of a transaction. Upgrading a read lock would fail.
        self._connection.execute("BEGIN IMMEDIATE")
        return self._connection

    def _begin_read(self) -> sqlite3.Connection:
        self._connection.execute("BEGIN")
        return self._connection


def _get_path_range(root: Path) -> tuple[bytes, bytes]:
    """Return the half-open range of the byte strings that are paths under ``root``."""
    prefix = os.fsencode(os.path.join(root, ""))
    return prefix, prefix[:-1] + bytes([prefix[-1] + 1])


def _serialize_file(record: FileRecord) -> tuple[object, ...]:
    return (
        os.fsencode(record.path),
        record.stat_signature,
        record.fingerprint,
        record.orientation,
        record.capture_time,
        record.decoding_memory,
        json.dumps(record.fields),
        *(message.encode(errors="replace").decode() for message in (record.metadata_error, record.error)),
        record.owner_suffix,
    )


def _group_decisions(rows: Iterable[tuple[bytes, str, int]]) -> DecisionsByFingerprint:
    decisions: DecisionsByFingerprint = {}
    for fingerprint, word, value in rows:
        decisions.setdefault(fingerprint, {})[word] = DecisionType(value)
    return decisions
