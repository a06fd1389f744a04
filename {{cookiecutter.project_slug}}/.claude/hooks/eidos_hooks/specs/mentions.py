"""The files and folders that a tool call or a prompt names."""

from __future__ import annotations

import os
import re

from eidos_hooks.claude.calls import Call
from eidos_hooks.core.context import Context
from eidos_hooks.util import files

MOST_WORDS = 200
MOST_QUOTED = 20
MOST_IN_LIST = 20
MOST_PATHS = 700
MOST_FOLDERS = 3
MOST_WILDCARDS = 5  # The words of one command that are expanded.
LONGEST_PATH = 1000
ENTERS_FOLDER = ("cd", "pushd", "-C")
WORKING_FOLDER = ("$PWD", "${PWD}", "$(pwd)")
SHELL_SIGNS = str.maketrans(dict.fromkeys(";|&<>()=`\"'", " "))
AT_MENTION = r"""(?<![\w@])@(?:"([^"\n]+)"|(\S+))"""
AFTER_MENTION = r"""(?:[:#][\d-]+|['’]s)?[.,;:!?)\]'"`]*$"""  # Lines, a possessive, punctuation.


class Mention:
    def __init__(self, path: str, *, is_inside: bool, exists: bool) -> None:
        self.path = path  # As in a Location, and with a / after a folder.
        self.is_inside = is_inside
        self.exists = exists


class _MentionsByCall(dict[Call, list[Mention]]):
    """The mentions that one feature has looked up, kept for the event's other features."""


def in_call(call: Call, context: Context) -> list[Mention]:
    known = context.shared(_MentionsByCall)
    if call not in known:
        known[call] = _find_in_call(call, context)
    return known[call]


def _find_in_call(call: Call, context: Context) -> list[Mention]:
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
    paths = []
    for quoted, bare in re.findall(AT_MENTION, text)[:MOST_WORDS]:
        without_lines = (quoted or bare).partition("#L")[0]
        paths += [without_lines, re.sub(AFTER_MENTION, "", without_lines[:LONGEST_PATH])]
    return [mention for mention in _locate(paths, context) if mention.exists]


def by_wildcard(named: list[Mention], context: Context) -> list[Mention]:
    """The files that a shell would make of words such as src/*.py and src/{a,b}.py."""
    patterns = [each.path for each in named if each.is_inside and _has_wildcard(each.path)]
    if not patterns:
        return []
    checkout = context.checkout
    paths = [path for pattern in patterns[:MOST_WILDCARDS] for path in _expand(pattern, checkout)]
    return [Mention(path, is_inside=True, exists=True) for path in paths]


def _expand(pattern: str, checkout: str) -> list[str]:
    """Only a wildcard in the last step counts, so that just one folder is read."""
    from eidos_hooks.specs import globs

    folder, slash, last_step = pattern.rpartition("/")
    try:
        choices = globs.parse(last_step)
    except ValueError:
        return []
    names = files.names(os.path.join(checkout, folder))
    matching = [name for glob in choices for name in glob.select(names)]
    return [folder + slash + name for name in matching[:MOST_WORDS]]


def _has_wildcard(path: str) -> bool:
    """A lone * or .* is too often an operator or an expression."""
    name = path.rpartition("/")[2]
    return ("*" in name or "{" in name) and ("/" in path or name.startswith("*."))


def _paths_in_command(command: str) -> list[str]:
    for variable in WORKING_FOLDER:
        command = command.replace(f'"{variable}"/', "./").replace(f"{variable}/", "./")
    escaped_space = "\0"
    plain = command.replace("\0", "").replace("\\ ", escaped_space).translate(SHELL_SIGNS)
    words = [word.replace(escaped_space, " ") for word in plain.split()[:MOST_WORDS]]
    # A name with a space or a bracket is whole only in its quotes.
    quoted = [text for quote in "\"'" for text in command.split(quote)[1::2]]
    paths = [path for word in words + quoted[:MOST_QUOTED] for path in _paths_in_word(word)]
    paths = paths[:MOST_PATHS]
    folders = _entered_folders(words)
    entered = [os.path.join(folder, path) for folder in folders for path in paths]
    return paths + [path for path in entered if path not in folders]


def _paths_in_word(word: str) -> list[str]:
    paths = []
    if not word.startswith("-"):
        paths.append(word.lstrip("@"))
    if ":" in word and "://" not in word:  # a.py:12, test_a.py::test_b or HEAD:a.py
        paths += word.split(":")[:2]
    is_list = "," in word and "{" not in word and " " not in word  # a.py,b.py
    if is_list:
        paths += word.split(",")[:MOST_IN_LIST]
    if word.startswith("~/"):
        paths.append(os.path.expanduser(word))
    return paths


def _entered_folders(words: list[str]) -> list[str]:
    folders = [folder for before, folder in zip(words, words[1:]) if before in ENTERS_FOLDER]
    folders = folders[:MOST_FOLDERS]
    if len(folders) > 1:  # Each may have been entered from the one before.
        folders.append(os.path.join(*folders))
    return folders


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
