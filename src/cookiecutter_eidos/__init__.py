"""The command cookiecutter-eidos: the template, without having to say where it is."""

from __future__ import annotations

import json
import logging
import subprocess
import sys
from pathlib import Path

import click
from cookiecutter.exceptions import CookiecutterException, FailedHookException
from cookiecutter.main import cookiecutter
from jinja2 import UndefinedError

HERE = Path(__file__).parent
# A wheel carries the template inside the package, and a checkout has it at the top.
TEMPLATE = HERE / "template" if (HERE / "template").is_dir() else HERE.parents[1]
ENTRY_SCRIPT = TEMPLATE / "{{cookiecutter.project_slug}}/.claude/hooks/eidos.py"
DEFAULTS = json.loads((TEMPLATE / "cookiecutter.json").read_text(encoding="utf-8"))
VARIABLES = [name for name in DEFAULTS if not name.startswith("_")]
PACKAGE = ".claude/hooks/eidos_hooks"
# Where an interrupted update has left the package.
STASHED_PACKAGE = f".eidos/unfinished-update/{PACKAGE}"


def as_text(value: str) -> str:
    """Cookiecutter renders the answers that it is given, and ours are to stay text."""
    return value.replace("{", "{{ '{' }}")


def parse_answers(words: tuple[str, ...]) -> dict[str, str]:
    answers = {}
    for word in words:
        key, equals, value = word.partition("=")
        if not equals or key not in VARIABLES:
            raise click.UsageError(f"{word} is not key=value with one of: {', '.join(VARIABLES)}")
        answers[key] = value
    return answers


def has_hooks(folder: Path) -> bool:
    return (folder / PACKAGE).is_dir() or (folder / STASHED_PACKAGE).is_dir()


def generate(output: Path, answers: dict[str, str], *, no_input: bool) -> None:
    """Runs Cookiecutter as with -f -s. An update asks nothing, as the project keeps its choices."""
    # When a hook refuses, it says why. Cookiecutter would log a traceback after that.
    logging.getLogger("cookiecutter").addHandler(logging.NullHandler())
    try:
        is_update = "project_slug" in answers and has_hooks(output / answers["project_slug"])
        cookiecutter(
            str(TEMPLATE),
            no_input=no_input or is_update,
            extra_context={key: as_text(value) for key, value in answers.items()},
            output_dir=str(output),
            overwrite_if_exists=True,
            skip_if_file_exists=True,
        )
    except FailedHookException:
        sys.exit(1)
    except UndefinedError as error:  # How cookiecutter.json refuses a slug.
        raise click.ClickException(str(error).split("REFUSED: ")[-1].rstrip("'")) from None
    except (CookiecutterException, OSError, ValueError) as error:
        raise click.ClickException(str(error)) from None


@click.command(epilog=f"Keys: {', '.join(VARIABLES)}")
@click.argument("words", nargs=-1, metavar="[DIR] [key=value]...")
@click.option("--no-input", is_flag=True, help="Ask nothing; use the defaults and given values.")
@click.option("--user", is_flag=True, help="Install or update for all of your own repositories.")
@click.version_option(package_name="cookiecutter-eidos")
@click.help_option("-h", "--help")
def main(words: tuple[str, ...], no_input: bool, user: bool) -> None:
    """Creates DIR with the eidos hooks, or adds or updates them in it."""
    if user and words:
        raise click.UsageError("--user takes no DIR and no key=value.")
    if user:
        sys.exit(subprocess.call([sys.executable, "-IB", ENTRY_SCRIPT, "wire", "--user"]))
    starts_with_folder = bool(words) and ("=" not in words[0] or Path(words[0]).is_dir())
    if not starts_with_folder:
        generate(Path(), parse_answers(words), no_input=no_input)
        return
    folder = Path(words[0]).resolve()
    answers = parse_answers(words[1:])
    if folder.exists() and not folder.is_dir():
        raise click.UsageError(f"{folder} is not a folder.")
    if "project_slug" in answers:
        raise click.UsageError("Give either DIR or project_slug.")
    named = {"project_name": folder.name, "project_slug": folder.name}
    generate(folder.parent, named | answers, no_input=no_input)
