CREATE TABLE facts (name TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;

-- A mirror of the server: folders, the UIDs in them, and the messages that those are copies of.
CREATE TABLE folders (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL UNIQUE,
    path TEXT NOT NULL,
    role TEXT NOT NULL,
    remembered_role TEXT,
    status TEXT,
    looked_at REAL,
    copies INTEGER NOT NULL DEFAULT 0,
    -- Both last until renames have been looked for.
    is_newcomer INTEGER NOT NULL DEFAULT 1,
    was_emptied INTEGER NOT NULL DEFAULT 0,
    -- A folder that the server stops listing is remembered for a while, as it may be back.
    missing_since REAL,
    last_uidvalidity INTEGER
);

CREATE TABLE copies (
    folder INTEGER NOT NULL,
    uid INTEGER NOT NULL,
    message INTEGER,  -- NULL until it is identified.
    flags INTEGER NOT NULL,
    received INTEGER NOT NULL,
    size INTEGER NOT NULL,
    gmail_id INTEGER,
    fresh INTEGER NOT NULL,
    listed_at REAL NOT NULL,
    left_behind INTEGER NOT NULL DEFAULT 0,
    failures INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (folder, uid)
) WITHOUT ROWID;
CREATE INDEX copies_by_message ON copies (message);

CREATE TABLE messages (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    digest BLOB,
    received INTEGER NOT NULL,
    size INTEGER NOT NULL,
    gmail_id INTEGER,
    rest TEXT,
    home INTEGER,
    home_uid INTEGER,
    placed_by TEXT NOT NULL DEFAULT 'nobody',
    placed_at REAL NOT NULL DEFAULT 0,
    is_new INTEGER NOT NULL DEFAULT 0,
    marks INTEGER NOT NULL DEFAULT 0,
    settled INTEGER NOT NULL DEFAULT 0,
    gone_at REAL,
    due REAL DEFAULT 0,
    left_behind_in INTEGER,  -- The folder of such a copy, while that folder is renumbered or renamed.
    origin INTEGER  -- The watched folder that mailsift took it from.
);
CREATE INDEX messages_by_digest ON messages (digest) WHERE digest IS NOT NULL;
CREATE INDEX messages_by_stamp ON messages (received, size) WHERE digest IS NULL;
CREATE INDEX messages_by_gmail_id ON messages (gmail_id) WHERE gmail_id IS NOT NULL;
CREATE INDEX messages_due ON messages (due) WHERE due IS NOT NULL;
CREATE INDEX messages_new ON messages (id) WHERE is_new;

CREATE TABLE intents (
    message INTEGER PRIMARY KEY,
    source INTEGER NOT NULL,
    uid INTEGER,
    target TEXT NOT NULL,
    action TEXT NOT NULL,
    verdict TEXT,
    probability REAL,
    reason TEXT NOT NULL,
    target_status TEXT,
    sent_at REAL,
    was_passed_over INTEGER NOT NULL DEFAULT 0
);

CREATE TABLE undo_requests (message INTEGER PRIMARY KEY, action TEXT NOT NULL);

-- Lessons that were seen but are not taught yet.
CREATE TABLE queue (
    message INTEGER NOT NULL,
    task TEXT NOT NULL,
    label TEXT NOT NULL,
    cause TEXT NOT NULL,
    PRIMARY KEY (message, task)
) WITHOUT ROWID;

-- Settled good mail that the user moved to the spam folder, perhaps by a slip.
CREATE TABLE slips (message INTEGER PRIMARY KEY, at REAL NOT NULL, braked INTEGER NOT NULL DEFAULT 0);

CREATE TABLE extracts (digest BLOB NOT NULL UNIQUE, stored_at REAL NOT NULL, packed BLOB NOT NULL);

-- A replaced example stays, retired, until the model cache has unlearned it.
CREATE TABLE examples (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    task TEXT NOT NULL,
    digest BLOB NOT NULL,
    label TEXT NOT NULL,
    cause TEXT NOT NULL,
    correction INTEGER NOT NULL,
    sender TEXT,  -- Set where the lesson gives or ends trust.
    authserv_id TEXT,
    taught_at REAL NOT NULL,
    added INTEGER NOT NULL,
    retired INTEGER
);
CREATE INDEX examples_by_digest ON examples (digest, task);
CREATE INDEX examples_by_label ON examples (task, label, id, cause) WHERE retired IS NULL;
CREATE INDEX examples_added ON examples (task, added);
CREATE INDEX examples_retired ON examples (task, retired) WHERE retired IS NOT NULL;
CREATE INDEX examples_by_sender ON examples (sender) WHERE sender IS NOT NULL;

-- The states of the examples from which a model cache can catch up.
CREATE TABLE revisions (task TEXT NOT NULL, revision INTEGER NOT NULL, PRIMARY KEY (task, revision)) WITHOUT ROWID;

CREATE TABLE forgotten (digest BLOB PRIMARY KEY, at REAL NOT NULL) WITHOUT ROWID;

CREATE TABLE sent (message INTEGER PRIMARY KEY, message_id TEXT, at REAL NOT NULL, is_read INTEGER NOT NULL DEFAULT 0);
CREATE INDEX sent_by_message_id ON sent (message_id);
CREATE INDEX sent_unread ON sent (at) WHERE NOT is_read;
CREATE TABLE addresses (address TEXT PRIMARY KEY, is_own INTEGER NOT NULL, written_to REAL) WITHOUT ROWID;

CREATE TABLE history (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    at REAL NOT NULL,
    action TEXT NOT NULL,
    verdict TEXT,
    probability REAL,
    sender TEXT NOT NULL,
    subject TEXT NOT NULL,
    source TEXT,
    target TEXT,
    reason TEXT NOT NULL,
    message INTEGER,
    digest BLOB,
    corrected TEXT  -- For a lesson, the action of mailsift's that it overturned.
);
CREATE INDEX history_by_time ON history (at);
CREATE INDEX history_by_message ON history (message);
