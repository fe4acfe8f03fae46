"""Recordings: all that a table's sensors and staff told it, kept so that any version can be run over it.

`lines` is the format, `folder` reads a recording and `writing` writes one. `watching` turns its film into
sightings, and `replaying` puts those and its inputs through a controller on the recording's own clock.
"""
