CREATE TABLE athletes (
    id TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    folded_name TEXT NOT NULL UNIQUE
);

CREATE TABLE recordings (
    id TEXT PRIMARY KEY,
    athlete_id TEXT REFERENCES athletes ON DELETE CASCADE,
    task TEXT NOT NULL,
    date TEXT NOT NULL,
    files TEXT NOT NULL, -- JSON: paths inside the recording's folder
    facts TEXT NOT NULL, -- JSON: what the reader understood
    options TEXT NOT NULL, -- JSON: what the coach said
    mark REAL, -- the coach's own grade
    problem TEXT -- why there is no result
);
CREATE INDEX recordings_of_athlete ON recordings (athlete_id, date);

-- The coach's tables of releases, corrections and scores, by the option that takes each.
CREATE TABLE attachments (
    recording_id TEXT NOT NULL REFERENCES recordings ON DELETE CASCADE,
    option TEXT NOT NULL,
    name TEXT NOT NULL,
    content BLOB NOT NULL,
    PRIMARY KEY (recording_id, option)
);

CREATE TABLE results (
    recording_id TEXT PRIMARY KEY REFERENCES recordings ON DELETE CASCADE,
    summary TEXT NOT NULL, -- JSON
    details TEXT NOT NULL, -- JSON
    report TEXT NOT NULL
);
