"""Everyday pairs, many at a time: one fixed grid each, in floats. What it cannot settle goes to the engine."""
