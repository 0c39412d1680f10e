"""Tables as users save them: separators, spellings, headings and clocks."""
