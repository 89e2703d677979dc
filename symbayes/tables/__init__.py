"""The one reader of users' tables: delimited text, workbooks, Parquet and data frames, as batches of text cells."""

from symbayes.tables.cells import Batch, Cells, DataTable
from symbayes.tables.column import Column, read_column
from symbayes.tables.reading import Reading
from symbayes.tables.sources import open_table

__all__ = ["Batch", "Cells", "Column", "DataTable", "Reading", "open_table", "read_column"]
