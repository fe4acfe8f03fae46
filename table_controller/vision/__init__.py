"""Pixels in, sightings out."""
