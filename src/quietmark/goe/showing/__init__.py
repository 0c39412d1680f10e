"""A jump as a coach sees it, on the page and in the report alike."""
