"""Draws picture.svg from the screen of the real Claude Code, whose model is scripted."""

from __future__ import annotations

import importlib
import io
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from rich.console import Console
from rich.text import Text

REPOSITORY = Path(__file__).parents[1]
COLUMNS = 104
FONT_RULE = r"(?s)@font-face \{.*?\}\s*|<!--.*?-->"  # It would have each browser fetch a font.
LOOK_ALIKES = {"⎿": "└", "⏸": "‖"}  # For signs that few fonts have.
TEST = "echo '1 failed: test_due_date is a day early'; exit 1\n"


def play(folder: Path) -> list[tuple[str, list[Text]]]:
    """Each scene's caption and screen. The program and its scripted API are those of the tests."""
    apis, programs, terminals = (
        importlib.import_module(f"support.{name}") for name in ("api", "claude", "terminal")
    )
    vars(terminals).update(COLUMNS=COLUMNS, ROWS=60)
    project = folder / "shop"
    command = [sys.executable, "-m", "cookiecutter", str(REPOSITORY), "--no-input"]
    subprocess.run([*command, "project_slug=shop"], cwd=folder, check=True, capture_output=True)
    (project / "test.sh").write_text(TEST)
    scenes = []
    with apis.Api() as api:
        api.script = [
            apis.answer("", 30_000, ("Bash", {"command": "sh test.sh"})),
            apis.answer("One test fails: due dates are read in the wrong time zone.", 248_000),
            apis.answer("Fixed. Due dates are in UTC now, and the ledger is untouched.", 44_000),
            apis.answer("The time zone is fixed, so I will write the changelog entry now.", 24_000),
        ]
        with programs.Claude(api, project, folder).terminal() as terminal:
            terminal.say("Find out why the importer fails. Never write to the ledger table.")
            terminal.expect("context 62%")
            scenes.append(("The footer has the figure that the model gets", screen(terminal)))
            terminal.say("/compact")
            terminal.say("Now fix it.")
            terminal.expect("context 11%")
            scenes.append(
                (
                    "After a compaction, the model has the conversation and its work back",
                    screen(terminal, "❯ /compact"),
                )
            )
            terminal.type("/eidos-fresh add it to the changelog")
            terminal.expect("context 6%")
            terminal.rest()
            caption = "After you type: /eidos-fresh add it to the changelog"
            scenes.append((caption, screen(terminal)))
    return scenes


def screen(terminal: Any, start: str = "❯") -> list[Text]:
    """The lines that are not empty, from the first that begins so."""
    lines: list[Text] = []
    for row, plain in enumerate(terminal.lines):
        if plain.strip() and (lines or plain.startswith(start)):
            line = Text()
            for column in range(COLUMNS):
                cell = terminal.display.buffer[row][column]
                colour = f"#{cell.fg}" if re.fullmatch("[0-9a-f]{6}", cell.fg) else ""
                line.append(LOOK_ALIKES.get(cell.data, cell.data), colour)
            lines.append(line)
    return [Text.from_markup(line.markup) for line in lines]


def main() -> None:
    sys.path.append(str(REPOSITORY / "tests"))
    os.environ.setdefault("TMPDIR", tempfile.gettempdir())
    with tempfile.TemporaryDirectory() as folder:
        scenes = play(Path(folder))
    console = Console(record=True, width=COLUMNS, file=io.StringIO(), highlight=False)
    for number, (caption, lines) in enumerate(scenes, 1):
        console.print(f"\n {number}. {caption} ", style="bold reverse")
        console.print(*lines, sep="\n", no_wrap=True)
    picture = console.export_svg(title="Claude Code with eidos", unique_id="t")
    (REPOSITORY / "docs/picture.svg").write_text(re.sub(FONT_RULE, "", picture), encoding="utf-8")


if __name__ == "__main__":
    main()
