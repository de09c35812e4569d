-- Times are Unix seconds. An account is named by its owner's fingerprint.

-- One row. Appending to the key log updates it, so entries are numbered with no gap.
CREATE TABLE log_head (
    singleton BIGINT PRIMARY KEY CHECK (singleton = 1),
    seed BLOB NOT NULL,
    size BIGINT NOT NULL
);

CREATE TABLE log_entries (
    position BIGINT PRIMARY KEY,
    account BLOB NOT NULL,
    entry BLOB NOT NULL
);
CREATE INDEX log_entries_by_account ON log_entries (account, position);

-- The root of each perfect subtree. Level 0 holds the leaves.
CREATE TABLE log_nodes (
    level BIGINT NOT NULL,
    position BIGINT NOT NULL,
    hash BLOB NOT NULL,
    PRIMARY KEY (level, position)
) WITHOUT ROWID;

CREATE TABLE invitations (
    code_hash TEXT PRIMARY KEY,
    expires BIGINT NOT NULL,
    quota BIGINT,
    ends BIGINT
);

CREATE TABLE accounts (
    account BLOB PRIMARY KEY,
    created BIGINT NOT NULL,
    quota BIGINT,
    -- What the objects are charged, and what uploads have reserved.
    used BIGINT NOT NULL,
    -- The least that `used` has been since an operator set the quota, which may be lower.
    held BIGINT NOT NULL,
    objects BIGINT NOT NULL,
    ends BIGINT,
    deletes BIGINT,
    -- A hash over the account's rows in `membership`.
    membership BLOB NOT NULL
) WITHOUT ROWID;
CREATE INDEX accounts_by_deletion ON accounts (deletes) WHERE deletes IS NOT NULL;

-- The root, the grants and the revocations, in the order of their acceptance.
CREATE TABLE membership (
    account BLOB NOT NULL,
    position BIGINT NOT NULL,
    id BLOB NOT NULL,
    record BLOB NOT NULL,
    PRIMARY KEY (account, position),
    UNIQUE (account, id)
);

-- What `membership` comes to for each member.
CREATE TABLE members (
    account BLOB NOT NULL,
    member BLOB NOT NULL,
    access BLOB NOT NULL,
    bundle BLOB NOT NULL,
    PRIMARY KEY (account, member)
);

CREATE TABLE objects (
    account BLOB NOT NULL,
    name TEXT NOT NULL,
    size BIGINT NOT NULL,
    -- Random for each write. It names the bytes, in `contents` or else in the object store.
    stamp TEXT NOT NULL,
    writer BLOB NOT NULL,
    -- A member who removed it without the right to destroy it.
    hidden_from BLOB,
    PRIMARY KEY (account, name)
) WITHOUT ROWID;

CREATE TABLE contents (
    stamp TEXT PRIMARY KEY,
    bytes BLOB NOT NULL
);

-- Bytes in the object store that no object names: uploads, which reserve quota until they are
-- due, and leftovers, which reserve nothing and are removed when they are due.
CREATE TABLE loose (
    stamp TEXT PRIMARY KEY,
    account BLOB NOT NULL,
    reserved BIGINT,
    due BIGINT NOT NULL
) WITHOUT ROWID;
CREATE INDEX loose_by_due ON loose (due);

CREATE TABLE authors (
    account BLOB NOT NULL,
    log BLOB NOT NULL,
    space BLOB NOT NULL,
    author BLOB NOT NULL,
    PRIMARY KEY (account, log)
) WITHOUT ROWID;

-- The peaks of the log's tree at each end of a segment, and a bit for each of its erased records.
CREATE TABLE segments (
    account BLOB NOT NULL,
    log BLOB NOT NULL,
    reach BIGINT NOT NULL,
    name TEXT NOT NULL,
    peaks_before BLOB NOT NULL,
    peaks_after BLOB NOT NULL,
    erased BLOB NOT NULL,
    PRIMARY KEY (account, log, reach, name)
);

-- A drop is reserved, then has a digest and content, and once opened only the digest.
CREATE TABLE drops (
    id BLOB PRIMARY KEY,
    account BLOB NOT NULL,
    maker BLOB NOT NULL,
    expires BIGINT NOT NULL,
    digest BLOB,
    content BLOB
);
CREATE INDEX drops_by_maker ON drops (account, maker);
CREATE INDEX drops_by_expiry ON drops (expires);

-- The requests that were made, until they are stale.
CREATE TABLE nonces (
    expires BIGINT NOT NULL,
    request BLOB NOT NULL,
    PRIMARY KEY (expires, request)
) WITHOUT ROWID;
