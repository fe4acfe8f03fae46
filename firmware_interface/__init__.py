"""Serial bytes to shoe events."""
