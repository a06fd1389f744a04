"""The command cookiecutter-eidos: the template, without having to say where it is."""

from __future__ import annotations

import json
import logging
import subprocess
import sys
from pathlib import Path
from typing import Any

import click
from cookiecutter.config import get_user_config
from cookiecutter.exceptions import CookiecutterException, FailedHookException
from cookiecutter.generate import generate_context
from cookiecutter.main import cookiecutter
from cookiecutter.prompt import prompt_for_config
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


def ask_all_but_the_folder(given: dict[str, Any]) -> dict[str, Any]:
    """Cookiecutter's own questions. It would also ask for a folder that was given."""
    defaults = get_user_config()["default_context"]
    context = generate_context(str(TEMPLATE / "cookiecutter.json"), defaults, given)
    questions = context["cookiecutter"]
    del questions["project_slug"]
    del questions["__refused"]  # It examines the folder's name, and does so again later.
    answers = {}
    for key, value in prompt_for_config(context).items():
        if key in VARIABLES:
            answers[key] = as_text(value) if isinstance(value, str) else value
    return answers


def generate(output: Path, answers: dict[str, str], *, no_input: bool) -> None:
    """Runs Cookiecutter as with -f -s. An update asks nothing, as the project keeps its choices."""
    # When a hook refuses, it says why. Cookiecutter would log a traceback after that.
    logging.getLogger("cookiecutter").addHandler(logging.NullHandler())
    try:
        has_folder = "project_slug" in answers
        is_update = has_folder and has_hooks(output / answers["project_slug"])
        context = {key: as_text(value) for key, value in answers.items()}
        if has_folder and not (no_input or is_update):
            context.update(ask_all_but_the_folder(context))
        cookiecutter(
            str(TEMPLATE),
            no_input=no_input or has_folder,
            extra_context=context,
            output_dir=str(output),
            overwrite_if_exists=True,
            skip_if_file_exists=True,
        )
    except EOFError:
        raise click.ClickException(
            "no answer came. To take the defaults, add --no-input."
        ) from None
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
