-- From format version 1 to 2.

-- What a scan keeps of folders and files. The next scan fills these in.
ALTER TABLE roots ADD COLUMN state TEXT NOT NULL DEFAULT 'online';
ALTER TABLE roots ADD COLUMN unread INTEGER NOT NULL DEFAULT 0;
ALTER TABLE exclusions ADD COLUMN inode INTEGER;
ALTER TABLE exclusions ADD COLUMN marks TEXT;
ALTER TABLE exclusions ADD COLUMN found INTEGER NOT NULL DEFAULT 1;
ALTER TABLE exclusions ADD COLUMN moved_from BLOB;
ALTER TABLE photos ADD COLUMN changed INTEGER NOT NULL DEFAULT 0;
ALTER TABLE skipped ADD COLUMN changed INTEGER;

CREATE TABLE last_commit (
    one INTEGER PRIMARY KEY,
    previous_id BLOB NOT NULL,
    id BLOB NOT NULL
);

CREATE TABLE backlog (
    photo INTEGER NOT NULL REFERENCES photos ON DELETE CASCADE,
    task TEXT NOT NULL,
    PRIMARY KEY (photo, task)
) WITHOUT ROWID;
