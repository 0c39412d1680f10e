-- Names that differ only in their Unicode form are one athlete, under the earliest code.
UPDATE recordings SET athlete_id = (
    SELECT earliest.id FROM athletes AS earliest, athletes AS own
    WHERE own.id = recordings.athlete_id AND athlete_key(earliest.name) = athlete_key(own.name)
    ORDER BY earliest.rowid LIMIT 1
) WHERE athlete_id IS NOT NULL;
DELETE FROM athletes WHERE id NOT IN (SELECT athlete_id FROM recordings WHERE athlete_id NOT NULL);
UPDATE athletes SET folded_name = athlete_key(name);

-- SCATT files were read upside down. Their results are drawn again before they are next shown.
ALTER TABLE results ADD is_mirrored INTEGER NOT NULL DEFAULT 0;
UPDATE results SET is_mirrored = 1
WHERE recording_id IN (SELECT id FROM recordings WHERE files LIKE '%.scatt"%');
