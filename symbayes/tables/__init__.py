"""The one reader of users' tables: delimited text, workbooks, Parquet and data frames, as batches of text cells."""

from symbayes.tables.cells import Batch, Cells, Table
from symbayes.tables.column import Column, read_column
from symbayes.tables.sources import Reading, open_table

__all__ = ["Batch", "Cells", "Column", "Reading", "Table", "open_table", "read_column"]
