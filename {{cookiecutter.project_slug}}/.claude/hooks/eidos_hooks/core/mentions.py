"""The files and folders that a tool call or a prompt names."""

from __future__ import annotations

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from eidos_hooks.claude.calls import Call
    from eidos_hooks.core.context import Context

MOST_WORDS = 200
MOST_QUOTED = 20
MOST_FOLDERS = 3
LONGEST_PATH = 1000
SHELL_SIGNS = str.maketrans(dict.fromkeys(";|&<>()=`\"'", " "))
AT_MENTION = r"""(?<![\w@])@(?:"([^"\n]+)"|(\S+))"""


class Mention:
    def __init__(self, path: str, *, is_inside: bool, exists: bool) -> None:
        self.path = path  # As in a Location, and with a / after a folder.
        self.is_inside = is_inside
        self.exists = exists


def in_call(call: Call, context: Context) -> list[Mention]:
    """For a command, that is every word that could be a path."""
    if call.command and not call.target:
        command = call.command[: MOST_WORDS * 100]
        if call.has_windows_paths:
            command = command.replace("\\", "/").replace(",", " ")
        return _locate(_paths_in_command(command), context)
    paths = [call.target] if call.target else []
    if call.file_filter:
        paths.append(os.path.join(call.target, call.file_filter))
    return _locate(paths, context)


def in_prompt(text: str, context: Context) -> list[Mention]:
    """What is named as @file, which Claude Code reads with no tool call."""
    import re

    paths = []
    for quoted, bare in re.findall(AT_MENTION, text)[:MOST_WORDS]:
        without_lines = (quoted or bare).partition("#L")[0]
        paths += [without_lines, without_lines.rstrip(".,;:!?)]'\"`")]
    return [mention for mention in _locate(paths, context) if mention.exists]


def _paths_in_command(command: str) -> list[str]:
    escaped_space = "\0"
    plain = command.replace("\0", "").replace("\\ ", escaped_space).translate(SHELL_SIGNS)
    words = [word.replace(escaped_space, " ") for word in plain.split()[:MOST_WORDS]]
    folders = [folder for before, folder in zip(words, words[1:]) if before == "cd"]
    # A name with a space or a bracket is whole only in its quotes.
    quoted = [text for quote in "\"'" for text in command.split(quote)[1::2]]
    paths = []
    for word in words + quoted[:MOST_QUOTED]:
        if not word.startswith("-"):
            paths.append(word.lstrip("@"))
        if ":" in word and "://" not in word:  # a.py:12, test_a.py::test_b or HEAD:a.py
            paths += word.split(":")[:2]
    entered = [os.path.join(folder, path) for folder in folders[:MOST_FOLDERS] for path in paths]
    return paths + [path for path in entered if path not in folders]


def _locate(paths: list[str], context: Context) -> list[Mention]:
    """A path through a link counts under both of its names."""
    found = []
    for path in dict.fromkeys(paths):
        if not path or len(path) > LONGEST_PATH or "\0" in path:
            continue
        location = context.locate(path)
        place = os.path.join(location.checkout, location.path)
        if not location.checkout:
            place = location.path.removeprefix("..")
        exists = os.path.exists(place)
        ending = "/" if exists and os.path.isdir(place) else ""
        locations = [location]
        if location.checkout and (exists or "/" in path):
            locations.append(context.locate(os.path.realpath(place)))
        for name, checkout in {each.path: each.checkout for each in locations}.items():
            found.append(Mention(name + ending, is_inside=bool(checkout), exists=exists))
    return found
