"""Shoe events, sightings and commands in; game events and questions out."""
