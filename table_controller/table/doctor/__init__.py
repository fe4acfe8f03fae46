"""The checks of `table-controller doctor`, a file for each part of a table."""
