#!/usr/bin/python3
"""Usage: manuals.py SHARE_DIR PROGRAM... Writes man pages and shell completion from --help."""

import gzip
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

# CLI11 starts each description in this column, or on the next line if the name reaches it.
DESCRIPTION_COLUMN = 30


@dataclass
class Command:
    words: list[str]
    summary: str
    usage: str
    # By heading: each entry's name and its description.
    sections: dict[str, list[tuple[str, str]]]

    def subcommands(self) -> list[str]:
        return [name for name, _ in self.sections.get("Subcommands", [])]

    def options(self) -> list[str]:
        names = (name.split()[0] for name, _ in self.sections.get("Options", []))
        return [flag for name in names for flag in re.findall(r"(?:^|,)(-[\w-]+)", name)]


def read_help(program: Path, words: list[str]) -> Command:
    text = subprocess.check_output([program, *words, "--help"], text=True)
    summary, rest = text.split("Usage: ", 1)
    usage, *lines = rest.splitlines()
    sections: dict[str, list[tuple[str, str]]] = {}
    entries: list[tuple[str, str]] = []
    for line in filter(str.strip, lines):
        if not line.startswith(" "):
            entries = sections.setdefault(line.rstrip(":"), [])
        elif line.startswith(" " * DESCRIPTION_COLUMN):
            entries[-1] = (entries[-1][0], f"{entries[-1][1]} {line.strip()}".strip())
        elif not is_cut(line, lines):
            entries.append((line[:DESCRIPTION_COLUMN].strip(), line[DESCRIPTION_COLUMN:]))
        else:
            entries.append((line.strip(), ""))
    after_name = usage[usage.index("[OPTIONS]"):]
    return Command([program.name, *words], summary.strip(), after_name, sections)


def is_cut(line: str, lines: list[str]) -> bool:
    """Whether its description is on the next line."""
    return "".join(lines[lines.index(line) + 1:][:1]).startswith(" " * DESCRIPTION_COLUMN)


def commands_of(program: Path, words: list[str]) -> Iterator[Command]:
    command = read_help(program, words)
    yield command
    for name in command.subcommands():
        yield from commands_of(program, [*words, name])


def roff(text: str) -> str:
    return "\\&" + text.replace("\\", "\\e").replace("-", "\\-").replace("`", "")


def man_page(command: Command, version: str) -> str:
    name = "-".join(command.words)
    lines = [f'.TH {name.upper()} 1 "" "{version}"', ".SH NAME"]
    lines += [f"{name} \\- {roff(command.summary)}", ".SH SYNOPSIS"]
    lines += [".B " + " ".join(command.words), roff(command.usage)]
    for heading, entries in command.sections.items():
        lines.append(f".SH {heading.upper()}")
        for entry, description in entries:
            if heading == "Subcommands":
                description += f"; see {name}-{entry}(1)"
            lines += [".TP", ".B " + roff(entry), roff(description)]
    lines += [".SH EXIT STATUS", "0 when done, 1 on failure, and 2 for a wrong call."]
    lines += [".SH SEE ALSO", "The manual in share/doc/sinew, under the prefix of this program."]
    return "\n".join(lines) + "\n"


def bash_completion(commands: list[Command]) -> str:
    program = commands[0].words[0]
    function = "_" + program.replace("-", "_")
    known = "|".join(f"'{' '.join(command.words)}'" for command in commands)
    cases = "\n".join(
        f"    '{' '.join(command.words)}') names='{' '.join(command.subcommands())}'"
        f" flags='{' '.join(command.options())}' ;;"
        for command in commands
    )
    return f"""{function}() {{
  local found={program} word names flags typed=${{COMP_WORDS[COMP_CWORD]}}
  for word in "${{COMP_WORDS[@]:1:$COMP_CWORD-1}}"; do
    case "$found $word" in {known}) found="$found $word" ;; esac
  done
  case $found in
{cases}
  esac
  [[ $typed != -* ]] || names=$flags
  COMPREPLY=($(compgen -W "$names" -- "$typed"))
}}
complete -o default -F {function} {program}
"""


def write(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)


def main() -> None:
    if len(sys.argv) < 3:
        raise SystemExit(__doc__)
    share = Path(sys.argv[1])
    for folder in ("man", "bash-completion"):
        shutil.rmtree(share / folder, ignore_errors=True)
    for program in map(Path, sys.argv[2:]):
        commands = list(commands_of(program, []))
        version = subprocess.check_output([program, "--version"], text=True).strip()
        for command in commands:
            page = gzip.compress(man_page(command, version).encode(), mtime=0)
            write(share / "man/man1" / f"{'-'.join(command.words)}.1.gz", page)
        completion = bash_completion(commands).encode()
        write(share / "bash-completion/completions" / program.name, completion)


if __name__ == "__main__":
    main()
