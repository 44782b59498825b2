"""Distances with proofs: the families' own formulas on Arb's balls.

Nothing here takes an estimate on trust. Estimates only choose where to cut the line.
"""
