"""Formulas, from the same family code as the numbers. SymPy is imported only when one is asked for."""

from steinreg.symbolic.interface import FormulaBound, FormulaComparison, Formulas, formulas

__all__ = ["FormulaBound", "FormulaComparison", "Formulas", "formulas"]
