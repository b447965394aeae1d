-- The library file, format version 1.
--
-- Paths are blobs, because file names need not be text. A folder's path is absolute, has "/"
-- between its parts and ends in "/": everything below it is then one range of an index.

-- The folders that the user added.
CREATE TABLE roots (path BLOB PRIMARY KEY) WITHOUT ROWID;

-- Subfolders that the user left out.
CREATE TABLE exclusions (path BLOB PRIMARY KEY) WITHOUT ROWID;

-- Every folder that directly holds a photo. Triggers keep the counts.
CREATE TABLE folders (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    path BLOB NOT NULL UNIQUE,
    offline INTEGER NOT NULL DEFAULT 0,
    photos INTEGER NOT NULL DEFAULT 0,
    missing INTEGER NOT NULL DEFAULT 0
);

CREATE TABLE photos (
    id INTEGER PRIMARY KEY AUTOINCREMENT,  -- never reused, so a kept link never shows another photo
    folder INTEGER NOT NULL REFERENCES folders,
    name BLOB NOT NULL,
    search_name TEXT NOT NULL,             -- the name as folded text, for ordering and finding
    size INTEGER NOT NULL,
    modified INTEGER NOT NULL,             -- nanoseconds
    digest BLOB NOT NULL,                  -- XXH3-128 of the file's bytes
    width INTEGER NOT NULL,
    height INTEGER NOT NULL,
    format TEXT NOT NULL,
    taken INTEGER NOT NULL,                -- local time, as seconds since 1970-01-01 00:00
    camera TEXT,
    damaged INTEGER NOT NULL,
    compound INTEGER NOT NULL,
    entropy REAL NOT NULL,                 -- of the color histogram, in bits
    missing_since INTEGER                  -- Unix time; NULL while the file is there
);
CREATE UNIQUE INDEX photos_by_place ON photos (folder, name) WHERE missing_since IS NULL;
CREATE INDEX photos_by_folder ON photos (folder);
CREATE INDEX photos_by_digest ON photos (digest);
CREATE INDEX photos_by_size ON photos (size);
CREATE INDEX photos_missing ON photos (missing_since) WHERE missing_since IS NOT NULL;
-- These three cover the entropy window and the orders of browsing.
CREATE INDEX photos_by_entropy ON photos (entropy, id, folder, taken) WHERE missing_since IS NULL;
CREATE INDEX photos_by_taken ON photos (taken, id, folder) WHERE missing_since IS NULL;
CREATE INDEX photos_by_name ON photos (search_name, id, folder) WHERE missing_since IS NULL;

-- Each descriptor in use: the version of the code, and the codebook or model, behind its vectors.
CREATE TABLE descriptors (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL,
    version INTEGER NOT NULL,
    model BLOB,
    active INTEGER NOT NULL,               -- 0 while its vectors are made to replace the active ones
    described INTEGER NOT NULL DEFAULT 0,  -- photos, not missing, that have a vector
    UNIQUE (name, active)
);

-- Histograms and the other descriptors, as little-endian arrays. The key is
-- descriptor * 2^32 + photo, which keeps each descriptor's vectors together on disk.
CREATE TABLE vectors (key INTEGER PRIMARY KEY, vector BLOB NOT NULL);

CREATE TABLE thumbnails (
    photo INTEGER PRIMARY KEY REFERENCES photos ON DELETE CASCADE,
    jpeg BLOB NOT NULL
);

-- Files that could not be indexed. One is tried again when its size or time changes.
CREATE TABLE skipped (
    path BLOB PRIMARY KEY,
    size INTEGER,                          -- NULL after a read error: try again at every scan
    modified INTEGER,
    reason TEXT NOT NULL
) WITHOUT ROWID;

-- The latest changes to photos, from which a running search catches up without reloading.
CREATE TABLE changes (revision INTEGER PRIMARY KEY AUTOINCREMENT, photo INTEGER NOT NULL);

-- What the last search for duplicates found: contents that show the same picture.
CREATE TABLE same_pictures (digest BLOB PRIMARY KEY, picture INTEGER NOT NULL) WITHOUT ROWID;

-- "Not duplicates": the photos that share a verdict.
CREATE TABLE dismissals (
    verdict INTEGER NOT NULL,
    photo INTEGER NOT NULL REFERENCES photos ON DELETE CASCADE,
    PRIMARY KEY (photo, verdict)
) WITHOUT ROWID;

CREATE TABLE settings (name TEXT PRIMARY KEY, value) WITHOUT ROWID;
