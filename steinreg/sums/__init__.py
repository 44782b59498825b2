"""Sums of independent terms, and counts of rare events."""
