"""The command cookiecutter-eidos: the template, without having to say where it is."""

from __future__ import annotations

import json
from pathlib import Path

import click
from cookiecutter.exceptions import CookiecutterException
from cookiecutter.main import cookiecutter
from jinja2 import UndefinedError

HERE = Path(__file__).parent
# A wheel carries the template inside the package, and a checkout has it at the top.
TEMPLATE = HERE / "template" if (HERE / "template").is_dir() else HERE.parents[1]
DEFAULTS = json.loads((TEMPLATE / "cookiecutter.json").read_text(encoding="utf-8"))
VARIABLES = [name for name in DEFAULTS if not name.startswith("_")]


def as_text(value: str) -> str:
    """Cookiecutter renders the answers that it is given, and ours are to stay text."""
    return value.replace("{", "{{ '{' }}")


@click.command(epilog=f"Keys: {', '.join(VARIABLES)}")
@click.argument("words", nargs=-1, metavar="[DIR] [key=value]...")
@click.option("--no-input", is_flag=True, help="Ask nothing; use the defaults and given values.")
@click.version_option(package_name="cookiecutter-eidos")
@click.help_option("-h", "--help")
def main(words: tuple[str, ...], no_input: bool) -> None:
    """Creates DIR with the eidos hooks, or adds or updates them in it."""
    answers, output = {}, Path()
    if words and ("=" not in words[0] or Path(words[0]).is_dir()):
        folder, words = Path(words[0]).resolve(), words[1:]
        if folder.exists() and not folder.is_dir():
            raise click.UsageError(f"{folder} is not a folder.")
        answers, output = {"project_name": folder.name, "project_slug": folder.name}, folder.parent
    for word in words:
        key, equals, value = word.partition("=")
        if not equals or key not in VARIABLES:
            raise click.UsageError(f"{word} is not key=value with one of: {', '.join(VARIABLES)}")
        if key == "project_slug" and key in answers:
            raise click.UsageError("Give either DIR or project_slug.")
        answers[key] = value
    try:
        cookiecutter(
            str(TEMPLATE),
            no_input=no_input,
            extra_context={key: as_text(value) for key, value in answers.items()},
            output_dir=str(output),
            overwrite_if_exists=True,
            skip_if_file_exists=True,
        )
    except UndefinedError as error:  # How cookiecutter.json refuses a slug.
        raise click.ClickException(str(error).split("REFUSED: ")[-1].rstrip("'")) from None
    except (CookiecutterException, OSError, ValueError) as error:
        raise click.ClickException(str(error)) from None
