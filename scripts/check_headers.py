#!/usr/bin/python3
"""Usage: check_headers.py BUILD_DIR [HEADER...]. Compiles every header alone, or the given ones.

The build joins sources and precompiles common headers, so it would not notice a missing include.
Here each header is precompiled on top of the largest one that it includes anyway, so that the
libraries are parsed only a few times.
"""

import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from functools import cache
from graphlib import TopologicalSorter
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
# Unlike GCC, it can precompile the templates that Eigen instantiates.
COMPILER = ["clang++-22", "-w", "-fpch-instantiate-templates"]


def all_flags(build: Path) -> list[str]:
    """The include paths and definitions of every target."""
    flags: dict[str, list[str]] = {}
    for entry in json.loads((build / "compile_commands.json").read_text()):
        words = shlex.split(entry["command"])
        for word, following in zip(words, words[1:]):
            if word == "-isystem":
                flags[following] = [word, following]
            elif word.startswith(("-I", "-D")):
                flags[word.split("=")[0]] = [word]
    return ["-std=c++20", *(word for flag in flags.values() for word in flag)]


@cache
def includes_of(header: str) -> list[str]:
    """Those of the project, without the generated ones."""
    named = re.findall(r'^#include "(.+)"', (ROOT / header).read_text(), re.MULTILINE)
    return [name for name in named if (ROOT / name).exists()]


def include_order(headers: list[str]) -> TopologicalSorter[str]:
    graph: dict[str, list[str]] = {}
    while headers:
        graph.update((header, includes_of(header)) for header in headers)
        headers = list({name for names in graph.values() for name in names} - graph.keys())
    return TopologicalSorter(graph)


class Checker:
    def __init__(self, build: Path, folder: Path) -> None:
        self.compiler = [*COMPILER, *all_flags(build), "-x", "c++-header"]
        self.folder = folder
        # Of each header that compiled: its bytes, with those of all that it was built on.
        self.sizes: dict[str, int] = {}

    def file_for(self, header: str) -> Path:
        return self.folder / header.replace("/", "-")

    def check(self, header: str) -> None:
        source = self.file_for(header)
        source.write_text(f'#include "{header}"\n')
        compiled = filter(self.sizes.__contains__, includes_of(header))
        base = max(compiled, key=self.sizes.__getitem__, default="")
        first = ["-include-pch", f"{self.file_for(base)}.pch"] if base else []
        result = Path(f"{source}.pch")
        if subprocess.run([*self.compiler, *first, source, "-o", result]).returncode == 0:
            self.sizes[header] = self.sizes.get(base, 0) + result.stat().st_size


def main() -> int:
    if len(sys.argv) < 2:
        raise SystemExit(__doc__)
    listed = subprocess.check_output(["git", "ls-files", "*.hpp"], cwd=ROOT, text=True)
    headers = sys.argv[2:] or listed.split()
    order = include_order(headers)
    order.prepare()
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(os.cpu_count()) as pool:
        checker = Checker(Path(sys.argv[1]), Path(folder))
        running: dict[Future[None], str] = {}
        while order.is_active():
            running.update((pool.submit(checker.check, name), name) for name in order.get_ready())
            for finished in wait(running, return_when=FIRST_COMPLETED).done:
                finished.result()
                order.done(running.pop(finished))
    passed = sum(header in checker.sizes for header in headers)
    print(f"headers: {passed} of {len(headers)} compile alone")
    return 0 if headers and passed == len(headers) else 1


if __name__ == "__main__":
    sys.exit(main())
