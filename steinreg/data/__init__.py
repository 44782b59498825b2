"""Data: files of numbers, and the empirical distributions that they stand for."""

from steinreg.data.samples import empirical
from steinreg.data.table import DataTable, read_table

__all__ = ["DataTable", "empirical", "read_table"]
