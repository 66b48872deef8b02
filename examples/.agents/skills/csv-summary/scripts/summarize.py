#!/usr/bin/env python3
"""Print the row count of a CSV file, and figures for each of its columns."""

import csv
import sys


def describe(name: str, cells: list[str]) -> str:
    filled = [cell for cell in cells if cell.strip()]
    empty = f", {len(cells) - len(filled)} empty" if len(filled) < len(cells) else ""
    try:
        numbers = [float(cell) for cell in filled]
        figures = f"total {sum(numbers):g}, average {sum(numbers) / len(numbers):g}"
        return f"{name}: {figures}, from {min(numbers):g} to {max(numbers):g}{empty}"
    except (ValueError, ZeroDivisionError):
        return f"{name}: {len(set(filled))} distinct values{empty}"


def main(path: str) -> None:
    with open(path, newline="", encoding="utf-8-sig") as file:
        reader = csv.DictReader(file, restval="")
        rows = list(reader)
        print(f"{len(rows)} rows")
        for name in reader.fieldnames or []:
            print(describe(name, [row[name] for row in rows]))


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit("usage: summarize.py FILE.csv")
    main(sys.argv[1])
