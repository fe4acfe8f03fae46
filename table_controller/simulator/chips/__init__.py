"""Chips at their true size and value, and the cameras that watch them from the side."""
