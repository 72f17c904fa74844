"""What the client and the worker agree on: a job's form, and how to tell one compiler from another.

distcc carries one file each way. Both are zip archives. The request has the job's inputs and
ORDER. The reply has MESSAGES and, if the compiler succeeded, OBJECT; or only REFUSAL, from a host
that can do no such job.
"""

import hashlib
import re
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

WORKER = "weld-distcc-job"
ORDER, MESSAGES, OBJECT, REFUSAL = ".order", ".messages", ".object", ".refusal"
LOCALE = ["LANG", "LANGUAGE", "LC_ALL", "LC_CTYPE", "LC_MESSAGES"]
BUILD_ID = re.compile(rb"\x04\0\0\0.\0\0\0\x03\0\0\0GNU\0.{8,20}", re.DOTALL)


@dataclass(frozen=True)
class Order:
    names: list[str]  # that the compiler may have on the worker's PATH
    fingerprint: str
    language: str  # "lto" for GCC, "ir" for Clang
    arguments: list[str]
    output: str  # a name in `folder`
    folder: str  # the client's path to the job's files
    directory: str  # the client's working directory, which debug information records
    locale: dict[str, str]


def ask(*command: str) -> str:
    return subprocess.run(command, capture_output=True, text=True, check=False).stdout.strip()


def hash_file(path: Path) -> bytes:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").digest()


def identify_library(path: Path) -> bytes:
    """These are large, and every job asks, so the hash that a linker gave one will do."""
    with path.open("rb") as file:
        found = BUILD_ID.search(file.read(4096))
    return found.group() if found else hash_file(path)


def fingerprint(compiler: str, language: str, flags: list[str]) -> str:
    """A hash of the programs that a job would run. `flags` may steer GCC's search for them."""
    names = [compiler]
    if language == "lto":
        names += [ask(compiler, *flags, f"-print-prog-name={name}") for name in ("lto1", "as")]
    programs = [Path(path) for name in names if (path := shutil.which(name))]
    parts = [hash_file(program) for program in programs]
    for library in re.findall(
        r"=> (\S*lib(?:LLVM|clang|bfd|opcodes)\S*)", ask("ldd", str(programs[-1]))
    ):
        parts.append(identify_library(Path(library)))
    if language == "lto" and "/" in (specs := ask(compiler, *flags, "-print-file-name=specs")):
        parts.append(hash_file(Path(specs)))
    return hashlib.sha256(b"".join(parts)).hexdigest()
