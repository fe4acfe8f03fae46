"""All tables: archive, review, reports."""
