"""Provides the command cookiecutter-eidos, which runs the template that comes with it."""

from __future__ import annotations

import json
import logging
import subprocess
import sys
from importlib.metadata import distributions
from pathlib import Path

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
# A newcomer is asked only for these. The other variables have good defaults, and are in the config.
QUESTIONS = ("description", "github_actions")


def as_text(value: str) -> str:
    """Escape an answer so that it stays text, since Cookiecutter renders what it is given."""
    return value.replace("{", "{{ '{' }}")


def parse_answers(words: tuple[str, ...]) -> dict[str, str]:
    """Turn the key=value words of the command line into answers."""
    answers = {}
    for word in words:
        key, equals, value = word.partition("=")
        if not equals or key not in VARIABLES:
            raise click.UsageError(f"{word} is not key=value with one of: {', '.join(VARIABLES)}")
        answers[key] = value
    return answers


def install_source() -> str:
    """Return the repository or archive that this command was installed from, or else ""."""
    for installed in distributions(name="cookiecutter-eidos", path=[str(HERE.parent)]):
        origin = json.loads(installed.read_text("direct_url.json") or "{}")
        url = str(origin.get("url", ""))
        is_repository_or_archive = "vcs_info" in origin or url.endswith(".zip")
        return url if is_repository_or_archive else ""
    return ""


def ask(names: tuple[str, ...], given: dict[str, str]) -> dict[str, str]:
    """Ask Cookiecutter's own questions for these variables alone. A given value is the default."""
    defaults = get_user_config()["default_context"]
    texts = {key: as_text(value) for key, value in given.items()}
    context = generate_context(str(TEMPLATE / "cookiecutter.json"), defaults, texts)
    variables = context["cookiecutter"]
    questions = {name: variables[name] for name in (*names, "__prompts__")}
    answers = prompt_for_config({"cookiecutter": questions})
    return {name: str(answers[name]) for name in names}


def has_files(folder: Path) -> bool:
    return folder.is_dir() and any(folder.iterdir())


def generate(output: Path, answers: dict[str, str], *, no_input: bool) -> None:
    """Run Cookiecutter as with -f -s. Ask the further questions only for a new project."""
    # When a hook refuses, it says why. Cookiecutter would log a traceback after that.
    logging.getLogger("cookiecutter").addHandler(logging.NullHandler())
    try:
        if not no_input and "project_slug" not in answers:
            answers = answers | ask(("project_name", "project_slug"), answers)
        if not no_input and not has_files(output / answers["project_slug"]):
            unanswered = tuple(name for name in QUESTIONS if name not in answers)
            answers = answers | ask(unanswered, answers)
        context = {key: as_text(value) for key, value in answers.items()}
        cookiecutter(
            str(TEMPLATE),
            no_input=True,
            extra_context={**context, "_source": install_source()},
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
    except UndefinedError as error:  # cookiecutter.json refuses a slug by causing this error.
        reason = str(error).split("REFUSED: ")[-1].rstrip("'")
        raise click.ClickException(reason) from None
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
    folder = Path(words[0]).expanduser().resolve()
    answers = parse_answers(words[1:])
    if folder.exists() and not folder.is_dir():
        raise click.UsageError(f"{folder} is not a folder.")
    if "project_slug" in answers:
        raise click.UsageError("Give either DIR or project_slug.")
    answers_from_folder = {"project_name": folder.name, "project_slug": folder.name}
    generate(folder.parent, answers_from_folder | answers, no_input=no_input)
