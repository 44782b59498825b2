"""Data: files of numbers, and the empirical distributions that they stand for."""

from steinreg.data.table import DataTable, read_table

__all__ = ["DataTable", "read_table"]
