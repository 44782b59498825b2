"""Quadrature, series and roots, each written once over the numeric arithmetics."""
