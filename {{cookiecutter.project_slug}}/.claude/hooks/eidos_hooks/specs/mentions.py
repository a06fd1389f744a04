"""Finds the files and folders that a tool call or a prompt names.

A shell command is not parsed. Every word in it that could be a path counts as a mention, and the
features decide what to do with one that does not exist.
"""

import os
import re
from typing import NamedTuple

from eidos_hooks.claude.calls import Call
from eidos_hooks.core.context import Context
from eidos_hooks.specs import globs
from eidos_hooks.util import files

# These limits keep a huge command or prompt from slowing the hook down.
LONGEST_COMMAND = 20_000
MOST_WORDS = 200
MOST_QUOTED_TEXTS = 20
MOST_PATHS_IN_LIST = 20
MOST_PATHS = 700
MOST_ENTERED_FOLDERS = 3
MOST_WILDCARDS = 5
LONGEST_PATH = 1000

# The word after one of these is a folder. PowerShell takes the commands in any case.
ENTERS_FOLDER = ("cd", "chdir", "pushd", "set-location", "sl", "push-location")
FOLDER_OPTIONS = ("-C", "-WorkingDirectory")
OPTIONS_WITH_OTHER_VALUE = ("-erroraction", "-stackname")
WORKING_FOLDER = ("$PWD", "$pwd", "${PWD}", "$(pwd)", "$($PWD.Path)", "$(Get-Location)")
HOME_FOLDER = ("$HOME", "${HOME}", "$env:USERPROFILE", "${env:USERPROFILE}")
SHELL_SIGNS_TO_SPACES = str.maketrans(dict.fromkeys(";|&<>()=`\"'", " "))
AT_MENTION = r"""(?<![\w@])@(?:"([^"\n]+)"|(\S+))"""  # This matches @"a b.py" and @a.py.
# This matches what may follow a mentioned path: line numbers, a possessive, and punctuation.
AFTER_MENTION = r"""(?:[:#][\d-]+|['’]s)?[.,;:!?)\]'"`]*$"""


class Mention(NamedTuple):
    """A file or a folder that was named."""

    path: str  # This is as in a `Location`, but a folder's ends in a slash.
    is_inside: bool  # The path lies in the project or in one of its worktrees.
    exists: bool


class _MentionsByCall(dict[Call, list[Mention]]):
    """The mentions that one feature has looked up, kept for the event's other features."""


def in_call(call: Call, context: Context) -> list[Mention]:
    """List what a tool call names. For a command, that is every word that could be a path."""
    known = context.shared(_MentionsByCall)
    if call not in known:
        known[call] = _locate_all(_paths_in_call(call), context)
    return list(known[call])


def in_prompt(text: str, context: Context) -> list[Mention]:
    """List the existing files named as @file, which Claude Code reads with no tool call."""
    paths = []
    for quoted, bare in re.findall(AT_MENTION, text)[:MOST_WORDS]:
        path = (quoted or bare).partition("#L")[0]
        without_ending = re.sub(AFTER_MENTION, "", path[:LONGEST_PATH])
        paths += [path, without_ending]
    return [mention for mention in _locate_all(paths, context) if mention.exists]


def by_wildcard(named: list[Mention], context: Context) -> list[Mention]:
    """List the files that a shell would make of mentions such as src/*.py and src/{a,b}.py."""
    inside = [mention.path for mention in named if mention.is_inside]
    patterns = [path for path in inside if _has_wildcard(path)]
    paths = []
    for pattern in patterns[:MOST_WILDCARDS]:
        paths += _expand(pattern, context.checkout)
    return [Mention(path, is_inside=True, exists=True) for path in paths]


def _expand(pattern: str, checkout: str) -> list[str]:
    """Expand a wildcard in a path's last step. Any other is ignored, so one folder is read."""
    folder, slash, last_step = pattern.rpartition("/")
    try:
        choices = globs.parse(last_step)
    except ValueError:
        return []
    names = files.names(os.path.join(checkout, folder))
    matching = [name for glob in choices for name in glob.select(names)]
    return [folder + slash + name for name in matching[:MOST_WORDS]]


def _has_wildcard(path: str) -> bool:
    """Tell whether a path is a glob. A lone * or .* is too often an operator or an expression."""
    name = path.rpartition("/")[2]
    looks_like_path = "/" in path or name.startswith("*.")
    return looks_like_path and ("*" in name or "{" in name)


def _paths_in_call(call: Call) -> list[str]:
    if call.command and not call.target:
        command = call.command[:LONGEST_COMMAND]
        if call.has_windows_paths:
            command = command.replace("\\", "/").replace(",", " ")
        return _paths_in_command(command)
    paths = [call.target] if call.target else []
    if call.file_filter:
        paths.append(os.path.join(call.target, call.file_filter))
    return paths


def _paths_in_command(command: str) -> list[str]:
    """List a command's possible paths, each also as seen from every folder that it enters."""
    for short_name, variables in (("./", WORKING_FOLDER), ("~/", HOME_FOLDER)):
        for variable in variables:
            command = command.replace(f'"{variable}"/', short_name)
            command = command.replace(f"{variable}/", short_name)
    words = _split_into_words(command)
    paths = []
    for word in words + _quoted_texts(command):
        paths += _paths_in_word(word)
    paths = [files.native(path) for path in paths[:MOST_PATHS]]
    folders = _entered_folders(command, words)
    in_folders = [os.path.join(folder, path) for folder in folders for path in paths]
    return paths + [path for path in in_folders if path not in folders]


def _split_into_words(command: str) -> list[str]:
    """Split a command at spaces and at the shell's signs, but not at an escaped space."""
    stand_in = "\0"
    protected = command.replace(stand_in, "").replace("\\ ", stand_in)
    words = protected.translate(SHELL_SIGNS_TO_SPACES).split()
    return [word.replace(stand_in, " ") for word in words[:MOST_WORDS]]


def _quoted_texts(command: str) -> list[str]:
    """List what stands in quotes, since only there is a name with a space or a bracket whole."""
    in_double_quotes = command.split('"')[1::2]
    in_single_quotes = command.split("'")[1::2]
    return (in_double_quotes + in_single_quotes)[:MOST_QUOTED_TEXTS]


def _paths_in_word(word: str) -> list[str]:
    """List the ways in which one word of a command could name a path."""
    paths = []
    if not word.startswith("-"):
        paths.append(word.lstrip("@"))
    if ":" in word and "://" not in word:  # The word is like a.py:12, a.py::test_b or HEAD:a.py.
        paths += _parts_between_colons(word)[:2]
    is_list = "," in word and "{" not in word and " " not in word  # The word is like a.py,b.py.
    if is_list:
        paths += word.split(",")[:MOST_PATHS_IN_LIST]
    return paths


def _parts_between_colons(word: str) -> list[str]:
    """Split a word such as -Path:C:/a.py:12 at its colons, but not at that of a drive."""
    parts: list[str] = []
    for part in word.split(":"):
        follows_drive = parts and len(parts[-1]) == 1 and part.startswith(("/", "\\"))
        if follows_drive:
            parts[-1] += f":{part}"
        else:
            parts.append(part)
    return parts


def _entered_folders(command: str, words: list[str]) -> list[str]:
    """List the folders that a command enters, and the one that it would reach through them all."""
    folders = []
    awaits_folder = False
    for before, word in zip(words, words[1:]):
        if before.lower() in ENTERS_FOLDER or before in FOLDER_OPTIONS:
            awaits_folder = True
        if not awaits_folder or before.lower() in OPTIONS_WITH_OTHER_VALUE:
            continue
        # An option may come first, and PowerShell lets a colon join the folder to it.
        folder = word.partition(":")[2] if word.startswith("-") else word
        if folder:
            folders.append(files.native(_quoted_after(before, folder, command) or folder))
            # In cmd.exe, /d is an option of cd. In Git Bash it is a drive, so both are tried.
            awaits_folder = folder.lower() == "/d"
        if len(folders) == MOST_ENTERED_FOLDERS:
            break
    if len(folders) > 1:  # Each may have been entered from the one before.
        folders.append(os.path.join(*folders))
    return folders


def _quoted_after(before: str, first_word: str, command: str) -> str:
    """Return the whole of a quoted text that follows a word, or "" if there are no quotes."""
    for quote in "\"'":
        for gap in (" ", ""):
            _, opening, rest = command.partition(f"{before}{gap}{quote}{first_word}")
            if opening:
                return first_word + rest.partition(quote)[0]
    return ""


def _locate_all(paths: list[str], context: Context) -> list[Mention]:
    mentions = []
    for path in dict.fromkeys(paths):
        if path and len(path) <= LONGEST_PATH and "\0" not in path:
            mentions += _locate(path, context)
    return mentions


def _locate(path: str, context: Context) -> list[Mention]:
    """Return the mention of a path. One that leads through a link counts under both its names."""
    location = context.locate(path)
    on_disk = location.on_disk
    is_within_reach = bool(location.checkout) or not files.is_on_network(on_disk)
    exists = is_within_reach and os.path.exists(on_disk)
    ending = "/" if exists and os.path.isdir(on_disk) else ""
    locations = {location.path: location}
    if location.checkout:
        may_lead_through_link = exists or bool(os.path.dirname(path))
    else:  # The links among its folders have been followed already.
        may_lead_through_link = exists and os.path.islink(on_disk)
    if may_lead_through_link:
        real_location = context.locate(files.real(on_disk))
        locations[real_location.path] = real_location
    return [
        Mention(each.path + ending, is_inside=bool(each.checkout), exists=exists)
        for each in locations.values()
    ]
