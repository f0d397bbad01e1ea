"""The catalog's tables. Each migration raises the version by one, and a released migration is never edited."""

APPLICATION_ID = int.from_bytes(b"tags")

MIGRATIONS: tuple[tuple[str, ...], ...] = (
    (
        # Paths are absolute, and stored as file system bytes because a file name need not be valid text.
        "CREATE TABLE libraries (root BLOB PRIMARY KEY) WITHOUT ROWID",
        # A photo's row outlives its files, so its decisions and features survive a move or an unplugged drive.
        "CREATE TABLE photos (fingerprint BLOB PRIMARY KEY) WITHOUT ROWID",
        """CREATE TABLE files (
            path BLOB PRIMARY KEY,
            stamp TEXT NOT NULL,
            photo BLOB REFERENCES photos,
            orientation INTEGER NOT NULL,
            captured TEXT NOT NULL,
            memory INTEGER NOT NULL,
            fields TEXT NOT NULL,
            fields_problem TEXT NOT NULL,
            problem TEXT NOT NULL,
            describes TEXT NOT NULL
        ) WITHOUT ROWID""",
        """CREATE TABLE decisions (
            photo BLOB NOT NULL REFERENCES photos,
            keyword TEXT NOT NULL,
            accepted INTEGER NOT NULL,
            PRIMARY KEY (photo, keyword)
        ) WITHOUT ROWID""",
        """CREATE TABLE features (
            encoder TEXT NOT NULL,
            photo BLOB NOT NULL REFERENCES photos,
            orientation INTEGER NOT NULL,
            vector BLOB NOT NULL,
            UNIQUE (encoder, photo, orientation)
        )""",
        # Keyed by a hash of the encoder, the prompts and the word, so that words from a table are not stored.
        "CREATE TABLE word_vectors (digest BLOB NOT NULL UNIQUE, vector BLOB NOT NULL)",
    ),
    (
        "ALTER TABLE decisions RENAME COLUMN accepted TO verdict",
        """CREATE TABLE ledger (
            photo BLOB NOT NULL,
            path BLOB NOT NULL,
            place TEXT NOT NULL,
            marks TEXT NOT NULL,
            gone TEXT NOT NULL,
            PRIMARY KEY (photo, path, place)
        )""",
        # Invalidates every file's record, because version 1 lacks the fields that `write` needs.
        "UPDATE files SET stamp = ''",
    ),
)
