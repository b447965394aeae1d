"""Measurements. Each takes a folder of photos; docs/measurements.md has the commands."""
