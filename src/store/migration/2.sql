-- From this format on, the pieces of `log` are compressed. `format::PackedRecords` describes them.

-- These two take the place of the FTS5 table `search`, which is dropped once its text has been
-- moved into them. They are apart so that a search scans the filters without reading the texts.
CREATE TABLE search_filters (
    turn INTEGER PRIMARY KEY REFERENCES turns ON DELETE CASCADE,
    filter BLOB NOT NULL
);
CREATE TABLE search_texts (
    turn INTEGER PRIMARY KEY REFERENCES turns ON DELETE CASCADE,
    -- The text is compressed with this many bytes from the start of the turn's log as a dictionary.
    dictionary INTEGER NOT NULL,
    text BLOB NOT NULL
);

-- The names of a turn's tables as a JSON array, and the version of the reader that found them.
CREATE TABLE catalogue (
    turn INTEGER PRIMARY KEY REFERENCES turns ON DELETE CASCADE,
    reader INTEGER NOT NULL,
    names TEXT NOT NULL
);

-- Contexts that a process is importing or deleting. If that process dies, another erases them.
CREATE TABLE hidden_contexts (
    context TEXT PRIMARY KEY REFERENCES contexts ON DELETE CASCADE,
    owner TEXT NOT NULL
) WITHOUT ROWID;

-- What the analyst adds beside a context or a turn, as JSON under a key. Archives carry every key,
-- whether or not this version of askgrid knows it.
CREATE TABLE context_annotations (
    context TEXT NOT NULL REFERENCES contexts ON DELETE CASCADE,
    key TEXT NOT NULL,
    value TEXT NOT NULL,
    PRIMARY KEY (context, key)
) WITHOUT ROWID;
CREATE TABLE turn_annotations (
    turn INTEGER NOT NULL REFERENCES turns ON DELETE CASCADE,
    key TEXT NOT NULL,
    value TEXT NOT NULL,
    PRIMARY KEY (turn, key)
) WITHOUT ROWID;
