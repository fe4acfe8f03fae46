"""A thin file a command."""
