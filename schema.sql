-- The library file, format version 2.
--
-- Paths are blobs, because file names need not be text. A folder's path is absolute, has "/"
-- between its parts and ends in "/": everything below it is then one range of an index.

-- The folders that the user added.
CREATE TABLE roots (
    path BLOB PRIMARY KEY,
    state TEXT NOT NULL DEFAULT 'online',  -- at the last scan; or 'absent', 'empty', 'unreadable'
    unread INTEGER NOT NULL DEFAULT 0,     -- files that a scan found and has not got to
    separate INTEGER NOT NULL DEFAULT 0    -- its files never take the place of offline photos
) WITHOUT ROWID;

-- Subfolders that the user left out. One that moves is found again by its inode and marks.
CREATE TABLE exclusions (
    path BLOB PRIMARY KEY,
    inode INTEGER,
    marks TEXT,                            -- a JSON list of hashes; NULL until the folder is seen
    found INTEGER NOT NULL DEFAULT 1,      -- whether it was there at the last scan
    moved_from BLOB,
    since INTEGER NOT NULL DEFAULT 0       -- nanoseconds; copies made later are excluded too
) WITHOUT ROWID;

-- Every folder that directly holds a photo. Triggers keep the counts.
CREATE TABLE folders (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    path BLOB NOT NULL UNIQUE,
    mount BLOB,                            -- where its drive was mounted when it was last seen
    offline INTEGER NOT NULL DEFAULT 0,
    photos INTEGER NOT NULL DEFAULT 0,
    missing INTEGER NOT NULL DEFAULT 0,
    words TEXT NOT NULL DEFAULT '',        -- of its path, by which its photos are found
    sidecars INTEGER                       -- their stamp; NULL until checked against its photos
);

CREATE TABLE photos (
    id INTEGER PRIMARY KEY AUTOINCREMENT,  -- never reused, so a kept link never shows another photo
    folder INTEGER NOT NULL REFERENCES folders,
    name BLOB NOT NULL,
    search_name TEXT NOT NULL,             -- the name as folded text, for finding
    size INTEGER NOT NULL,
    modified INTEGER NOT NULL,             -- nanoseconds
    inode INTEGER NOT NULL,                -- a hint, since some file systems hand out new ones
    digest BLOB NOT NULL,                  -- XXH3-128 of the file's bytes
    width INTEGER NOT NULL,
    height INTEGER NOT NULL,
    format TEXT NOT NULL,
    taken INTEGER NOT NULL,                -- local time, as seconds since 1970-01-01 00:00
    camera TEXT,
    damaged INTEGER NOT NULL,
    compound INTEGER NOT NULL,
    entropy REAL NOT NULL,                 -- of the color histogram, in bits
    missing_since INTEGER,                 -- Unix time; NULL while the file is there
    changed INTEGER NOT NULL DEFAULT 0,    -- the inode's change time; 0 until a scan has seen it
    sort_name TEXT NOT NULL DEFAULT '',    -- the name as it is ordered
    date_source TEXT NOT NULL DEFAULT 'file', -- of `taken`
    date_precision TEXT NOT NULL DEFAULT 'second',
    captured TEXT,                         -- by the camera's own clock, in ISO 8601
    latitude REAL,
    longitude REAL,
    place TEXT,                            -- such as "Lagos, Faro, Portugal"
    location TEXT,                         -- these three have one entry a line
    keywords TEXT,
    people TEXT,
    title TEXT,
    caption TEXT,
    rating INTEGER,
    facts_stamp INTEGER,                   -- of its name and sidecars when its facts were read
    skipped_sidecar BLOB,                  -- the name of one that could not be read
    sidecar_fault TEXT                     -- and why
);
CREATE UNIQUE INDEX photos_by_place ON photos (folder, name) WHERE missing_since IS NULL;
CREATE INDEX photos_by_folder ON photos (folder, taken);
CREATE INDEX photos_by_digest ON photos (digest, missing_since);
CREATE INDEX photos_by_size ON photos (size, inode);
CREATE INDEX photos_missing ON photos (missing_since) WHERE missing_since IS NOT NULL;
CREATE INDEX photos_with_skipped_sidecar ON photos (folder) WHERE skipped_sidecar IS NOT NULL;
-- These three cover the entropy window and the orders of browsing.
CREATE INDEX photos_by_entropy ON photos (entropy, id, folder, taken) WHERE missing_since IS NULL;
CREATE INDEX photos_by_taken ON photos (taken, id, folder, search_name)
    WHERE missing_since IS NULL;
CREATE INDEX photos_by_name ON photos (sort_name, id, folder, taken, search_name)
    WHERE missing_since IS NULL;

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

-- Files that could not be indexed. One is tried again when it, or a decoder, changes.
CREATE TABLE skipped (
    path BLOB PRIMARY KEY,
    size INTEGER,                          -- NULL after a read error: try again at every scan
    modified INTEGER,
    reason TEXT NOT NULL,
    changed INTEGER
) WITHOUT ROWID;

-- The photos whose files a task has yet to read again, after an upgrade.
CREATE TABLE backlog (
    photo INTEGER NOT NULL REFERENCES photos ON DELETE CASCADE,
    task TEXT NOT NULL,
    PRIMARY KEY (photo, task)
) WITHOUT ROWID;

-- The latest changes to photos, from which a running search catches up without reloading.
CREATE TABLE changes (revision INTEGER PRIMARY KEY AUTOINCREMENT, photo INTEGER NOT NULL);

-- Pairs of contents that the search for duplicates has compared, so that it need not again.
CREATE TABLE comparisons (
    first BLOB NOT NULL,                   -- the smaller digest
    second BLOB NOT NULL,
    first_holds INTEGER,                   -- flags of what the second lacks; NULL for two pictures
    second_holds INTEGER,
    PRIMARY KEY (first, second)
) WITHOUT ROWID;

-- The files that it found to show one picture. A row outlives its photo until the groups catch up.
CREATE TABLE duplicates (
    photo INTEGER PRIMARY KEY,
    cluster INTEGER NOT NULL,
    rank INTEGER NOT NULL,
    digest BLOB NOT NULL,
    companions INTEGER NOT NULL DEFAULT 0  -- flags of what depends on the file
);
CREATE INDEX duplicates_by_cluster ON duplicates (cluster);

-- The same files as they are listed: without those that are gone or dismissed.
CREATE TABLE duplicate_groups (
    keeper INTEGER PRIMARY KEY,
    cluster INTEGER NOT NULL,
    kind TEXT NOT NULL,
    saving INTEGER NOT NULL,
    size INTEGER NOT NULL,
    undecided INTEGER NOT NULL,
    files TEXT NOT NULL                    -- a JSON list of each file's id, mark and reasons
);
CREATE INDEX duplicate_groups_by_cluster ON duplicate_groups (cluster);
CREATE INDEX duplicate_groups_by_saving ON duplicate_groups (saving DESC, cluster, keeper, undecided);
CREATE INDEX duplicate_groups_by_size ON duplicate_groups (size DESC, cluster, keeper, undecided);

-- The photos that another folder holds too, while their owner has not chosen between the two.
CREATE TABLE folder_overlaps (
    folder INTEGER NOT NULL,
    other INTEGER NOT NULL,
    photo INTEGER NOT NULL,
    cluster INTEGER NOT NULL,
    PRIMARY KEY (folder, other, photo)
) WITHOUT ROWID;
CREATE INDEX folder_overlaps_by_cluster ON folder_overlaps (cluster);

-- The owner's choices among duplicates. They refer to no photo's row, and so outlive it.
CREATE TABLE choices (
    verdict INTEGER PRIMARY KEY AUTOINCREMENT,  -- never reused, so an old "undo" undoes no newer one
    kind TEXT NOT NULL                     -- 'dismiss', 'keep' or 'prefer'
);

-- The columns are in the order of the key, or the `quick_check` of SQLite 3.40 would call a sound
-- file damaged.
CREATE TABLE chosen_files (
    verdict INTEGER NOT NULL REFERENCES choices ON DELETE CASCADE,
    photo INTEGER NOT NULL,                -- this and the path tell files of one content apart
    digest BLOB NOT NULL,
    path BLOB NOT NULL,
    side INTEGER NOT NULL,                 -- 0 is kept and 1 given up; in a dismissal, sides stay apart
    companions INTEGER NOT NULL,
    PRIMARY KEY (verdict, photo)
) WITHOUT ROWID;
CREATE INDEX chosen_files_by_digest ON chosen_files (digest);
CREATE INDEX chosen_files_by_path ON chosen_files (path);

CREATE TABLE chosen_folders (
    verdict INTEGER NOT NULL REFERENCES choices ON DELETE CASCADE,
    side INTEGER NOT NULL,                 -- 0 is preferred, over 1 or else over all others
    path BLOB NOT NULL,
    PRIMARY KEY (verdict, side)
) WITHOUT ROWID;

CREATE TABLE albums (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL,
    folded_name TEXT NOT NULL UNIQUE
);

-- An entry outlives its photo's row, and then holds what to find the photo by: see album_links.py.
CREATE TABLE album_entries (
    id INTEGER PRIMARY KEY,
    album INTEGER NOT NULL REFERENCES albums ON DELETE CASCADE,
    position INTEGER NOT NULL,
    photo INTEGER NOT NULL,
    path BLOB,                             -- where it was last seen; NULL while it is at hand
    digest BLOB,
    captured TEXT
);
CREATE INDEX album_entries_by_album ON album_entries (album, photo, position);
CREATE INDEX album_entries_by_photo ON album_entries (photo);
CREATE INDEX album_entries_by_path ON album_entries (path) WHERE path IS NOT NULL;

-- At most one row, which every commit renews. It ties a write-ahead log to its file: see wal.py.
CREATE TABLE last_commit (
    one INTEGER PRIMARY KEY,
    previous_id BLOB NOT NULL,
    id BLOB NOT NULL
);

CREATE TABLE settings (name TEXT PRIMARY KEY, value) WITHOUT ROWID;

-- How many photos have an entropy in each tenth of a bit.
CREATE TABLE entropy_counts (step INTEGER PRIMARY KEY, photos INTEGER NOT NULL);

-- How many photos were taken in each month (or in a year, if no more is known) and at each place.
CREATE TABLE month_counts (month TEXT PRIMARY KEY, photos INTEGER NOT NULL) WITHOUT ROWID;
CREATE TABLE place_counts (place TEXT PRIMARY KEY, photos INTEGER NOT NULL) WITHOUT ROWID;

-- The photos that are there, each with its month as `month_counts` has it, and its key in
-- `photo_text`, which puts matches in the order of the timeline.
CREATE VIEW present_photos AS
SELECT *, strftime(iif(date_precision = 'year', '%Y', '%Y-%m'), taken, 'unixepoch') AS month,
    (taken << 29) + id AS key
FROM photos WHERE missing_since IS NULL;

-- Their full-text index, its terms in order, and what belongs in it. The function `photo_terms` is
-- defined in cbir/store/text_index.py.
CREATE VIRTUAL TABLE photo_text USING fts5 (terms, tokenize = ascii, columnsize = 0);
CREATE VIRTUAL TABLE photo_text_terms USING fts5vocab (photo_text, instance);
CREATE VIEW text_rows (photo, folder, key, terms) AS
SELECT present_photos.id, folder, key, words || ' ' ||
    photo_terms(name, month, place, rating, camera, location, keywords, people, title, caption)
FROM present_photos JOIN folders ON folders.id = folder;

-- Triggers keep all counts and the log of changes, so that no page has to count photos.

-- Inserting into this view counts a photo in (sign 1) or out (sign -1).
CREATE VIEW tally (photo, folder, entropy, present, sign) AS SELECT 0, 0, 0, 0, 0 WHERE 0;
CREATE TRIGGER count_photo INSTEAD OF INSERT ON tally BEGIN
    UPDATE folders
    SET photos = photos + new.sign * new.present, missing = missing + new.sign * (1 - new.present)
    WHERE id = new.folder;
    INSERT INTO entropy_counts
    VALUES (min(CAST(new.entropy * 10 AS INTEGER), 89), new.sign * new.present)
    ON CONFLICT (step) DO UPDATE SET photos = photos + excluded.photos;
    UPDATE descriptors SET described = described + new.sign
    WHERE new.present AND EXISTS (SELECT 1 FROM vectors WHERE key = (id << 32) + new.photo);
END;

CREATE TRIGGER photo_added AFTER INSERT ON photos BEGIN
    INSERT INTO tally VALUES (new.id, new.folder, new.entropy, new.missing_since IS NULL, 1);
    INSERT INTO changes (photo) VALUES (new.id);
END;

CREATE TRIGGER photo_changed AFTER UPDATE OF folder, digest, taken, entropy, missing_since ON photos
BEGIN
    INSERT INTO tally VALUES (old.id, old.folder, old.entropy, old.missing_since IS NULL, -1);
    INSERT INTO tally VALUES (new.id, new.folder, new.entropy, new.missing_since IS NULL, 1);
    INSERT INTO changes (photo) VALUES (new.id);
END;

CREATE TRIGGER photo_removed AFTER DELETE ON photos BEGIN
    INSERT INTO tally VALUES (old.id, old.folder, old.entropy, old.missing_since IS NULL, -1);
    DELETE FROM vectors WHERE key IN (SELECT (id << 32) + old.id FROM descriptors);
    INSERT INTO changes (photo) VALUES (old.id);
END;

CREATE TRIGGER vector_added AFTER INSERT ON vectors BEGIN
    UPDATE descriptors SET described = described + 1
    WHERE id = new.key >> 32
        AND (SELECT missing_since IS NULL FROM photos WHERE id = new.key & 0xFFFFFFFF);
END;

CREATE TRIGGER vector_removed AFTER DELETE ON vectors BEGIN
    UPDATE descriptors SET described = described - 1
    WHERE id = old.key >> 32
        AND (SELECT missing_since IS NULL FROM photos WHERE id = old.key & 0xFFFFFFFF);
END;

-- Inserting into this view counts a photo in or out of its month and place.
CREATE VIEW timeline_tally (photo, sign) AS SELECT 0, 0 WHERE 0;
CREATE TRIGGER count_on_timeline INSTEAD OF INSERT ON timeline_tally BEGIN
    INSERT INTO month_counts SELECT month, new.sign FROM present_photos WHERE id = new.photo
    ON CONFLICT (month) DO UPDATE SET photos = photos + excluded.photos;
    INSERT INTO place_counts
    SELECT place, new.sign FROM present_photos WHERE id = new.photo AND place IS NOT NULL
    ON CONFLICT (place) DO UPDATE SET photos = photos + excluded.photos;
END;

CREATE TRIGGER facts_added AFTER INSERT ON photos BEGIN
    INSERT INTO timeline_tally VALUES (new.id, 1);
    INSERT INTO photo_text (rowid, terms) SELECT key, terms FROM text_rows WHERE photo = new.id;
END;

-- The other facts are only ever set together with `taken`.
CREATE TRIGGER facts_changing BEFORE UPDATE OF folder, name, taken, missing_since ON photos BEGIN
    INSERT INTO timeline_tally VALUES (old.id, -1);
    DELETE FROM photo_text WHERE rowid = (SELECT key FROM present_photos WHERE id = old.id);
END;

CREATE TRIGGER facts_changed AFTER UPDATE OF folder, name, taken, missing_since ON photos BEGIN
    INSERT INTO timeline_tally VALUES (new.id, 1);
    INSERT INTO photo_text (rowid, terms) SELECT key, terms FROM text_rows WHERE photo = new.id;
END;

CREATE TRIGGER facts_removed BEFORE DELETE ON photos BEGIN
    INSERT INTO timeline_tally VALUES (old.id, -1);
    DELETE FROM photo_text WHERE rowid = (SELECT key FROM present_photos WHERE id = old.id);
END;

CREATE TRIGGER folder_renamed AFTER UPDATE OF words ON folders WHEN new.words != old.words BEGIN
    REPLACE INTO photo_text (rowid, terms)
    SELECT key, terms FROM text_rows WHERE folder = new.id ORDER BY key;
END;
