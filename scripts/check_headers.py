#!/usr/bin/python3
"""Usage: check_headers.py BUILD_DIR [HEADER...]. Compiles every header alone, or the given ones.

The build joins sources and precompiles common headers, so it would not notice a missing include.
"""

import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
# Unlike GCC, it can precompile the templates that Eigen instantiates.
COMPILER = ["clang++-22", "-w", "-fpch-instantiate-templates"]
# Nearly all the time would go on Eigen. It is precompiled for the headers that include this anyway.
MATH_TYPES = "core/math/types.hpp"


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
def includes_math(header: str) -> bool:
    if header == MATH_TYPES or not (ROOT / header).exists():
        return header == MATH_TYPES
    return any(map(includes_math, re.findall(r'#include "(.+)"', (ROOT / header).read_text())))


def main() -> int:
    if len(sys.argv) < 2:
        raise SystemExit(__doc__)
    compiler = [*COMPILER, *all_flags(Path(sys.argv[1])), "-x"]
    listed = subprocess.check_output(["git", "ls-files", "*.hpp"], cwd=ROOT, text=True)
    headers = sys.argv[2:] or listed.split()
    with tempfile.TemporaryDirectory() as folder:
        math = Path(folder) / "math.hpp"
        math.write_text(f'#include "{MATH_TYPES}"\n')
        subprocess.check_call([*compiler, "c++-header", math, "-o", f"{math}.pch"])

        def check(header: str) -> bool:
            first = ["-include-pch", f"{math}.pch"] if includes_math(header) else []
            command = [*compiler, "c++", "-fsyntax-only", *first, "-"]
            text = f'#include "{header}"\n'
            return subprocess.run(command, input=text, text=True).returncode == 0

        with ThreadPoolExecutor(os.cpu_count()) as pool:
            results = list(pool.map(check, headers))
    print(f"headers: {sum(results)} of {len(results)} compile alone")
    return 0 if results and all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
