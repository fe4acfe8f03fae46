"""Trains the card reader from synthetic pictures: `python -m training --help`."""
