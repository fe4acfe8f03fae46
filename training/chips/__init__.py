"""Trains the chip counter on drawn pictures."""
