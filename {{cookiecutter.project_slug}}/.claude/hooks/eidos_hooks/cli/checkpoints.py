"""Lists the records in .eidos/checkpoints/, or shows one."""

import os
from argparse import Namespace

from eidos_hooks import COMMAND
from eidos_hooks.project import records
from eidos_hooks.text import fitting


def run(root: str, arguments: Namespace) -> int:
    found = dict(enumerate(records.newest_first(root), 1))
    if arguments.record:
        wanted = os.path.basename(arguments.record).removesuffix(".md")
        for number, record in found.items():
            if wanted in (str(number), record.name.removesuffix(".md")):
                print(record.body)
                return 0
        raise ValueError(f"there is no record {arguments.record}. See: {COMMAND} checkpoints")
    for number, record in found.items():
        lines = (line.lstrip("- ") for line in record.body.split("\n") if line[:1] not in "#")
        start = fitting.clip(next(lines, ""), 50)
        print(f"{number:>2}  {record.time}  {record.name:<36}  {str(record.session)[:8]}  {start}")
    print(f"Show one with: {COMMAND} checkpoints 1" if found else "There are no records yet.")
    return 0
