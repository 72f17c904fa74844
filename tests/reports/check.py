"""Checks a report against its program: check.py REPORT.json PROGRAM"""

import collections
import json
import os
import re
import subprocess
import sys

with open(sys.argv[1]) as file:
    report = json.load(file)
program, size = sys.argv[2], report["size"]
assert report["format"] == 1
assert size["total"] == os.path.getsize(program)
for kind in "sections", "archives", "objects", "symbols":
    assert sum(entry["size"] for entry in size[kind]) == size["total"], kind
for kind, key in ("sections", "section"), ("objects", "object"):
    for number, entry in enumerate(size[kind]):
        assert entry["size"] == sum(s["size"] for s in size["symbols"] if s[key] == number), entry


def run(*command):
    return subprocess.run([*command, program], capture_output=True, text=True, check=True).stdout


pattern = r"\] (\S+) +(\S+) +\w+ \w+ (\w+)"
headers = {name: (kind, int(n, 16)) for name, kind, n in re.findall(pattern, run("readelf", "-SW"))}
for section in size["sections"][:-1]:
    kind, length = headers[section["name"]]
    assert section["size"] == (0 if kind == "NOBITS" else length), section

letters = {}
for line in run("nm", "--defined-only").splitlines():
    letter, name = line.split()[-2:]
    # Clang calls a static in a function FUNCTION.NAME, which is no part of that function.
    name = re.sub(r"\.(llvm|lto_priv|constprop|isra|part|cold)\b.*", "", name)
    letters[name] = letters[re.sub(r"\.\d+$", "", name)] = letter
symbols = report["lto"]["symbols"] if report["lto"] else []
counts = collections.Counter(symbol["symbol"] for symbol in symbols)
for symbol in symbols:
    found = [letters[name] for name in [symbol["symbol"], *symbol["aliases"]] if name in letters]
    if symbol["fate"] in ("local", "visible"):
        assert found, symbol
    elif counts[symbol["symbol"]] == 1:
        assert not found, symbol
    assert symbol["fate"] != "local" or symbol["is_static"] or found[0].islower(), symbol
    assert symbol["fate"] != "inlined" or symbol["inlined_into"], symbol
    assert (symbol["fate"] == "visible") == bool(symbol["kept_by"]), symbol
