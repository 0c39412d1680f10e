-- The recordings whose result does not yet know all that the coach has said.
CREATE TABLE due (
    recording_id TEXT PRIMARY KEY REFERENCES recordings ON DELETE CASCADE
);
