"""Checks a report against its program: check.py REPORT.json PROGRAM"""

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

letters = {
    line.split()[-1].split(".")[0]: line[-1 - len(line.split()[-1]) - 1]
    for line in run("nm", "--defined-only").splitlines()
}
for symbol in report["lto"]["symbols"] if report["lto"] else []:
    letter = letters.get(symbol["symbol"])
    assert (letter is None) == (symbol["fate"] in ("removed", "inlined")), symbol
    assert symbol["fate"] != "local" or symbol["is_static"] or letter.islower(), symbol
    assert symbol["fate"] != "inlined" or symbol["inlined_into"], symbol
    assert (symbol["fate"] == "visible") == bool(symbol["kept_by"]), symbol
