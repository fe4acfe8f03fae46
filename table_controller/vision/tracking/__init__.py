"""Follows cards through frames. `watcher` and `film` are its two users; `tracker` tells how it works."""
