"""Formulas, from the same family code as the numbers. They need SymPy."""
