"""Bounds on a distance, for any two laws in any setting that fits them."""
