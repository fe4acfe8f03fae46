"""The floor's screens: pit, surveillance and accounts."""
