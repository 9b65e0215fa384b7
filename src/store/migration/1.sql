PRAGMA application_id = 0x61736b67;

CREATE TABLE contexts (
    id TEXT PRIMARY KEY,
    title TEXT NOT NULL,
    agent TEXT NOT NULL,
    pinned INTEGER NOT NULL DEFAULT 0,
    created_at INTEGER NOT NULL,
    updated_at INTEGER NOT NULL,
    -- The next two repeat what the turns say, so that a list reads no turn.
    turns INTEGER NOT NULL DEFAULT 0,
    state TEXT,
    unread INTEGER NOT NULL DEFAULT 0,
    bookmark TEXT
);
CREATE INDEX contexts_by_age ON contexts (updated_at);
CREATE INDEX contexts_by_pin ON contexts (pinned, updated_at);

CREATE TABLE turns (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    context TEXT NOT NULL REFERENCES contexts ON DELETE CASCADE,
    place INTEGER NOT NULL,
    question TEXT NOT NULL,
    elapsed_ms INTEGER NOT NULL DEFAULT 0,
    -- The lock file of the process that runs the turn; null once it has ended.
    owner TEXT,
    indexed INTEGER NOT NULL DEFAULT 0,
    UNIQUE (context, place)
);
CREATE INDEX turns_unindexed ON turns (owner) WHERE NOT indexed;

-- A turn's records as JSON lines, cut into pieces of at most a megabyte.
CREATE TABLE log (
    id INTEGER PRIMARY KEY,
    turn INTEGER NOT NULL REFERENCES turns ON DELETE CASCADE,
    piece BLOB NOT NULL
);
CREATE INDEX log_by_turn ON log (turn);

-- One row for each turn, under the turn's id.
CREATE VIRTUAL TABLE search USING fts5 (text, tokenize = 'trigram');
INSERT INTO search (search, rank) VALUES ('secure-delete', 1);

-- Cached cards, and where the user left off.
CREATE TABLE notes (key TEXT PRIMARY KEY, value TEXT NOT NULL);
