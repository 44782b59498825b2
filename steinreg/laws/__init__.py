"""Distributions with their hooks resolved, and generic routes to whatever a family leaves out."""
