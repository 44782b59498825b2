"""Declarations that need no numerical library, so that listing and parsing start quickly."""
