#!/usr/bin/python3
"""Fails if two of the given headers define a type of one name in one namespace.

The linker would silently use the inline methods of one for both.
"""

import re
import sys
from collections import defaultdict
from pathlib import Path

DEFINITION = re.compile(r"^(?:struct|class|enum class) (\w+)\b(?!::)[^;<\n]*\{", re.MULTILINE)


def main() -> int:
    headers: defaultdict[str, list[str]] = defaultdict(list)
    for header in sys.argv[1:]:
        text = Path(header).read_text()
        namespace = "".join(re.findall(r"^namespace (.+) \{", text, re.MULTILINE)[:1])
        for name in DEFINITION.findall(text):
            headers[f"{namespace}::{name}"].append(header)
    clashes = {name: places for name, places in headers.items() if len(places) > 1}
    for name, places in clashes.items():
        print(f"{name} is defined in {' and '.join(places)}")
    return 1 if clashes else 0


if __name__ == "__main__":
    sys.exit(main())
