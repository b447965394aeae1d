-- From format version 1 to 2.

-- What a scan keeps of folders and files. The next scan fills these in.
ALTER TABLE roots ADD COLUMN state TEXT NOT NULL DEFAULT 'online';
ALTER TABLE roots ADD COLUMN unread INTEGER NOT NULL DEFAULT 0;
ALTER TABLE roots ADD COLUMN separate INTEGER NOT NULL DEFAULT 0;
ALTER TABLE exclusions ADD COLUMN inode INTEGER;
ALTER TABLE exclusions ADD COLUMN marks TEXT;
ALTER TABLE exclusions ADD COLUMN found INTEGER NOT NULL DEFAULT 1;
ALTER TABLE exclusions ADD COLUMN moved_from BLOB;
ALTER TABLE exclusions ADD COLUMN since INTEGER NOT NULL DEFAULT 0;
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

-- Dates, places and tags. Names can be found at once; a scan reads the rest from the files.
ALTER TABLE folders ADD COLUMN words TEXT NOT NULL DEFAULT '';
ALTER TABLE folders ADD COLUMN sidecars INTEGER;
ALTER TABLE photos ADD COLUMN sort_name TEXT NOT NULL DEFAULT '';
ALTER TABLE photos ADD COLUMN date_source TEXT NOT NULL DEFAULT 'file';
ALTER TABLE photos ADD COLUMN date_precision TEXT NOT NULL DEFAULT 'second';
ALTER TABLE photos ADD COLUMN captured TEXT;
ALTER TABLE photos ADD COLUMN latitude REAL;
ALTER TABLE photos ADD COLUMN longitude REAL;
ALTER TABLE photos ADD COLUMN place TEXT;
ALTER TABLE photos ADD COLUMN location TEXT;
ALTER TABLE photos ADD COLUMN keywords TEXT;
ALTER TABLE photos ADD COLUMN people TEXT;
ALTER TABLE photos ADD COLUMN title TEXT;
ALTER TABLE photos ADD COLUMN caption TEXT;
ALTER TABLE photos ADD COLUMN rating INTEGER;
ALTER TABLE photos ADD COLUMN facts_stamp INTEGER;
ALTER TABLE photos ADD COLUMN skipped_sidecar BLOB;
ALTER TABLE photos ADD COLUMN sidecar_fault TEXT;
DROP INDEX photos_by_name;
UPDATE folders SET words = folder_words(
    path, (SELECT min(path) FROM roots WHERE instr(folders.path, path) = 1)
);
UPDATE photos SET search_name = search_name(name), sort_name = sort_name(name),
    date_source = iif(dated, 'exif', 'file'),
    captured = iif(dated, strftime('%Y-%m-%dT%H:%M:%S', taken, 'unixepoch'), NULL);
ALTER TABLE photos DROP COLUMN dated;
CREATE INDEX photos_with_skipped_sidecar ON photos (folder) WHERE skipped_sidecar IS NOT NULL;
CREATE INDEX photos_by_name ON photos (sort_name, id, folder, taken, search_name)
    WHERE missing_since IS NULL;

CREATE TABLE month_counts (month TEXT PRIMARY KEY, photos INTEGER NOT NULL) WITHOUT ROWID;
CREATE TABLE place_counts (place TEXT PRIMARY KEY, photos INTEGER NOT NULL) WITHOUT ROWID;

CREATE VIEW present_photos AS
SELECT *, strftime(iif(date_precision = 'year', '%Y', '%Y-%m'), taken, 'unixepoch') AS month,
    (taken << 29) + id AS key
FROM photos WHERE missing_since IS NULL;
CREATE VIRTUAL TABLE photo_text USING fts5 (terms, tokenize = ascii, columnsize = 0);
CREATE VIRTUAL TABLE photo_text_terms USING fts5vocab (photo_text, instance);
CREATE VIEW text_rows (photo, folder, key, terms) AS
SELECT present_photos.id, folder, key, words || ' ' ||
    photo_terms(name, month, place, rating, camera, location, keywords, people, title, caption)
FROM present_photos JOIN folders ON folders.id = folder;
INSERT INTO month_counts SELECT month, count(*) FROM present_photos GROUP BY month;
INSERT INTO photo_text (rowid, terms) SELECT key, terms FROM text_rows ORDER BY key;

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

-- Duplicates. The clusters stay, and are grouped by the new rule when they are next looked at.
DROP TABLE comparisons;
DROP TABLE duplicate_groups;
DROP INDEX duplicates_by_picture;
ALTER TABLE duplicates RENAME COLUMN picture TO cluster;
ALTER TABLE duplicates ADD COLUMN companions INTEGER NOT NULL DEFAULT 0;
UPDATE settings SET value = -1 WHERE name = 'duplicates_searched';
CREATE TABLE comparisons (
    first BLOB NOT NULL,
    second BLOB NOT NULL,
    first_holds INTEGER,
    second_holds INTEGER,
    PRIMARY KEY (first, second)
) WITHOUT ROWID;
CREATE INDEX duplicates_by_cluster ON duplicates (cluster);
CREATE TABLE duplicate_groups (
    keeper INTEGER PRIMARY KEY,
    cluster INTEGER NOT NULL,
    kind TEXT NOT NULL,
    saving INTEGER NOT NULL,
    size INTEGER NOT NULL,
    undecided INTEGER NOT NULL,
    files TEXT NOT NULL
);
CREATE INDEX duplicate_groups_by_cluster ON duplicate_groups (cluster);
CREATE INDEX duplicate_groups_by_saving ON duplicate_groups (saving DESC, cluster, keeper, undecided);
CREATE INDEX duplicate_groups_by_size ON duplicate_groups (size DESC, cluster, keeper, undecided);
CREATE TABLE folder_overlaps (
    folder INTEGER NOT NULL,
    other INTEGER NOT NULL,
    photo INTEGER NOT NULL,
    cluster INTEGER NOT NULL,
    PRIMARY KEY (folder, other, photo)
) WITHOUT ROWID;
CREATE INDEX folder_overlaps_by_cluster ON folder_overlaps (cluster);
CREATE TABLE choices (
    verdict INTEGER PRIMARY KEY AUTOINCREMENT,
    kind TEXT NOT NULL
);
CREATE TABLE chosen_files (
    verdict INTEGER NOT NULL REFERENCES choices ON DELETE CASCADE,
    photo INTEGER NOT NULL,
    digest BLOB NOT NULL,
    path BLOB NOT NULL,
    side INTEGER NOT NULL,
    companions INTEGER NOT NULL,
    PRIMARY KEY (verdict, photo)
) WITHOUT ROWID;
CREATE INDEX chosen_files_by_digest ON chosen_files (digest);
CREATE INDEX chosen_files_by_path ON chosen_files (path);
CREATE TABLE chosen_folders (
    verdict INTEGER NOT NULL REFERENCES choices ON DELETE CASCADE,
    side INTEGER NOT NULL,
    path BLOB NOT NULL,
    PRIMARY KEY (verdict, side)
) WITHOUT ROWID;
INSERT INTO sqlite_sequence SELECT 'choices', value FROM settings WHERE name = 'last_verdict';
DELETE FROM settings WHERE name = 'last_verdict';
INSERT INTO choices SELECT DISTINCT verdict, 'dismiss' FROM dismissals;
INSERT INTO chosen_files
SELECT verdict, photo, digest, CAST(path || name AS BLOB), photo, 0
FROM dismissals JOIN photos ON photos.id = photo JOIN folders ON folders.id = folder;
DROP TABLE dismissals;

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
