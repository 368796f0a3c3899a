#!/usr/bin/python3
"""Usage: tidy.py BUILD_DIR [FOLDER...]. Runs clang-tidy on all code, or on the given folders.

Most of the time goes on parsing library headers, so each target's sources are joined into one unit.
"""

import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
# Highway compiles a file once per instruction set by having it include itself.
STANDS_ALONE = "foreach_target.h"


@dataclass
class Unit:
    flags: list[str]
    sources: list[Path] = field(default_factory=list)


def preprocessor_flags(command: str) -> list[str]:
    words = shlex.split(command)
    # libstdc++ 12 calls a function of its own that it has deprecated.
    flags = ["-std=c++20", "-Wno-deprecated-declarations"]
    for word, following in zip(words, words[1:]):
        if word == "-isystem":
            flags += [word, following]
        elif word.startswith(("-I", "-D")):
            flags.append(word)
    return flags


def sources_of(compiled: Path) -> list[Path]:
    """The file itself, or those that CMake has joined in it."""
    if compiled.parent.name != "Unity":
        return [compiled]
    return [Path(name) for name in re.findall(r'#include "(.+)"', compiled.read_text())]


def units_of(build: Path, folders: list[Path]) -> list[Unit]:
    units: dict[str, Unit] = {}
    seen: set[Path] = set()
    for entry in json.loads((build / "compile_commands.json").read_text()):
        for source in sources_of(Path(entry["file"])):
            if source.is_relative_to(build) or not any(map(source.is_relative_to, folders)):
                continue
            # The formats are compiled twice.
            if source in seen:
                continue
            seen.add(source)
            target = re.findall(r"CMakeFiles/([^/]+)\.dir", entry["command"])[-1]
            key = str(source) if STANDS_ALONE in source.read_text() else target
            unit = units.setdefault(key, Unit(preprocessor_flags(entry["command"])))
            unit.sources.append(source)
    return sorted(units.values(), key=lambda unit: -sum(s.stat().st_size for s in unit.sources))


def check(unit: Unit) -> bool:
    """Prints the findings at their places in the real files. True if there were none."""
    texts = [(source, source.read_text().splitlines()) for source in unit.sources]
    places = [f"{source}:{n + 1}" for source, lines in texts for n in range(len(lines))]
    with tempfile.NamedTemporaryFile("w", suffix=".cpp") as joined:
        joined.writelines(line + "\n" for _, lines in texts for line in lines)
        joined.flush()
        checked = joined.name if len(unit.sources) > 1 else str(unit.sources[0])
        tidy = ["clang-tidy-22", "--quiet", f"--config-file={ROOT / '.clang-tidy'}", checked]
        done = subprocess.run([*tidy, "--", *unit.flags], capture_output=True, text=True)
        in_joined = re.escape(joined.name) + r":(\d+)"
    if done.returncode != 0:
        print(re.sub(in_joined, lambda m: places[int(m[1]) - 1], done.stdout or done.stderr))
    return done.returncode == 0


def main() -> int:
    if len(sys.argv) < 2:
        raise SystemExit(__doc__)
    folders = [Path(name).resolve() for name in sys.argv[2:]] or [ROOT]
    units = units_of(Path(sys.argv[1]).resolve(), folders)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        results = list(pool.map(check, units))
    print(f"clang-tidy: {sum(results)} of {len(results)} units are clean")
    return 0 if results and all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
