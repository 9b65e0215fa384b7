"""Writes the files beside it, with the programs that users write theirs with.

It needs duckdb, msoffcrypto-tool, openpyxl and pyarrow.
"""

import datetime as dt
import zipfile
from decimal import Decimal
from pathlib import Path

import duckdb
import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
from msoffcrypto.format.ooxml import OOXMLFile

HERE = Path(__file__).parent


def workbooks() -> None:
    book = openpyxl.Workbook()
    book.active.title = "Cover"
    targets = book.create_sheet("Targets")
    targets["B1"] = "Targets for 2026"
    rows = [
        ["region", "from", "target", "share", "code"],
        ["West", dt.date(2026, 1, 31), 1500.5, 0.6, "007"],
        ["South", dt.date(2026, 2, 1), 1000, 0.4, "012"],
        ["Total", None, 2500.5, 1, None],
    ]
    for down, row in enumerate(rows, start=3):
        for across, value in enumerate(row, start=2):
            targets.cell(down, across, value)
        targets.cell(down, 4).number_format = '"$"#,##0.00'
        targets.cell(down, 5).number_format = "0%"
    formulas = book.create_sheet("Next year")
    formulas.append(["region", "target"])
    formulas.append(["West", "=Targets!D4*2"])
    book.save(HERE / "targets.xlsx")

    with open(HERE / "targets.xlsx", "rb") as plain, open(HERE / "protected.xlsx", "wb") as out:
        OOXMLFile(plain).encrypt("secret", out)
    with zipfile.ZipFile(HERE / "oversized.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", b" " * (201 << 20))


def parquet() -> None:
    moment = dt.datetime(2026, 1, 31, 9, 30, 0, 5)
    table = pa.table(
        {
            "id": [9007199254740993, None],
            "price": pa.array([Decimal("12345678901234567890.50"), Decimal("-0.05")], pa.decimal128(30, 2)),
            "ratio": [0.1, float("nan")],
            "day": [moment.date(), None],
            "at": pa.array([moment, None], pa.timestamp("ns")),
            "utc": pa.array([moment, None], pa.timestamp("us", "UTC")),
            "paid": [True, False],
            "shop": [{"city": "Oslo", "tags": ["a"]}, None],
        }
    )
    pq.write_table(table, HERE / "types.parquet", compression="zstd")
    pq.write_table(table.select(["id"]), HERE / "brotli.parquet", compression="brotli")
    duckdb.sql("SELECT INTERVAL 1 DAY AS wait").write_parquet(str(HERE / "interval.parquet"))


if __name__ == "__main__":
    workbooks()
    parquet()
