"""Checks that a report's regions add up, and agree with a linker's --print-memory-usage.

regions.py REPORT.json USAGE prints what they hold, one fact to a line.
"""

import json
import re
import sys
from pathlib import Path

UNITS = {"B": 1, "KB": 1 << 10, "MB": 1 << 20, "GB": 1 << 30}
regions = json.loads(Path(sys.argv[1]).read_text())["regions"]
usage = re.findall(r"^ *(.+): +(\d+) (\w+) +(\d+) (\w+)", Path(sys.argv[2]).read_text(), re.M)
assert [(region["name"], region["used"], region["length"]) for region in regions] == [
    (name, int(used) * UNITS[unit], int(length) * UNITS[length_unit])
    for name, used, unit, length, length_unit in usage
]


def check_sums(region):
    assert region["total"] == region["used"] + region["uncounted"]
    assert region["total"] + region["free"] == region["length"] + region["overflow"]
    for kind in "sections", "archives", "objects", "symbols":
        assert sum(entry["size"] for entry in region[kind]) == region["total"], kind
    for kind, parts, key in (
        ("sections", "symbols", "section"),
        ("objects", "symbols", "object"),
        ("archives", "objects", "archive"),
    ):
        for number, entry in enumerate(region[kind]):
            assert entry["size"] == sum(p["size"] for p in region[parts] if p[key] == number), entry


for region in regions:
    check_sums(region)
    name = region["name"]
    print(name, *(f"{key}={region[key]}" for key in ("used", "uncounted", "free", "overflow")))
    for row in region["sections"]:
        print(name, "section", *(row[k] for k in ("address", "name", "kind", "size", "full_size")))
    for archive in region["archives"]:
        print(name, "archive", archive["name"], archive["size"])
    for symbol in region["symbols"]:
        file = region["objects"][symbol["object"]]["name"]
        print(name, "symbol", symbol["name"], file, symbol["size"])
