"""What a coach reads of a session: its tables, plots and replay."""
