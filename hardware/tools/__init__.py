"""Programs that write and check the files beside them. Run them from the repository's root."""
