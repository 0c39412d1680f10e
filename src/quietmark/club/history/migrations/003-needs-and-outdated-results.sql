-- JSON: the options that the problem, or the result's remarks, ask for. NULL until it is analysed.
ALTER TABLE recordings ADD needs TEXT;

-- A result that its sport draws again before it is next shown.
ALTER TABLE results RENAME is_mirrored TO is_outdated;
