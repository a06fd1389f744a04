"""Finds the values for which Claude Code drops a settings file, with every hook in it.

Claude Code's schema is far larger, and changes. These are only the common mistakes, each of them
tried in version 2.1.358. A value that is not certain to drop the file belongs in no list here, as
our hooks would then overlook a good file. For the rest, `doctor` looks at whether they really ran.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from eidos_hooks import Json, JsonPath
from eidos_hooks.claude import value_at

# A bad hook for one of these drops the file in every version.
GUARDING_EVENTS = ("PreToolUse", "PermissionRequest")
# Recent versions skip a bad hook for one of these. Under any other name, nothing is checked.
OTHER_EVENTS = """
    ConfigChange CwdChanged DirectoryAdded Elicitation ElicitationResult FileChanged
    InstructionsLoaded MessageDisplay Notification PermissionDenied PostCompact PostToolBatch
    PostToolUse PostToolUseFailure PreCompact SessionEnd SessionStart Setup Stop StopFailure
    SubagentStart SubagentStop TaskCompleted TaskCreated TeammateIdle UserPromptExpansion
    UserPromptSubmit WorktreeCreate WorktreeRemove
"""
EXAMPLE = '"Stop": [{"hooks": [{"type": "command", "command": "..."}]}]'


class Flaw(NamedTuple):
    """One value that breaks the schema."""

    place: JsonPath
    problem: str
    fix: str
    is_shape: bool = False  # The flaw is in the nesting of `hooks`, so we cannot edit the file.
    only_old: bool = False  # Recent versions skip the value. Old ones may drop the file for it.


class Expected(NamedTuple):
    """What a value has to be, in words for the user and as a test."""

    words: str
    accepts: Callable[[Json], bool]


def _one_of(*choices: str) -> Expected:
    words = ", ".join(f'"{choice}"' for choice in choices)
    if len(choices) > 1:
        words = f"one of {words}"
    return Expected(words, lambda value: value in choices)


OBJECT = Expected("an object", lambda value: type(value) is dict)
LIST = Expected("a list", lambda value: type(value) is list)
STRING = Expected("a string", lambda value: type(value) is str)
BOOLEAN = Expected("true or false", lambda value: type(value) is bool)
POSITIVE = Expected("a number above 0", lambda value: type(value) in (int, float) and value > 0)
WHOLE = Expected("a whole number above 0", lambda value: POSITIVE.accepts(value) and value % 1 == 0)
OBJECT_OR_BOOLEAN = Expected("an object", lambda value: type(value) in (dict, bool))
BOOLEAN_OR_LIST = Expected("true or false", lambda value: type(value) in (bool, list))
MODE = _one_of("default", "manual", "acceptEdits", "plan", "auto", "dontAsk", "bypassPermissions")
HOOK_TYPE = _one_of("command", "prompt", "agent", "http", "mcp_tool")

# Each of these settings is optional, but has to be of its kind.
KINDS: dict[JsonPath, Expected] = {
    ("alwaysThinkingEnabled",): BOOLEAN,
    ("apiKeyHelper",): STRING,
    ("attribution",): OBJECT_OR_BOOLEAN,
    ("attribution", "commit"): STRING,
    ("attribution", "pr"): STRING,
    ("autoCompactEnabled",): BOOLEAN,
    ("cleanupPeriodDays",): WHOLE,
    ("disableAllHooks",): BOOLEAN,
    ("enabledPlugins",): OBJECT,
    ("env",): OBJECT,
    ("includeCoAuthoredBy",): BOOLEAN,
    ("language",): STRING,
    ("model",): STRING,
    ("outputStyle",): STRING,
    ("permissions",): OBJECT,
    ("permissions", "additionalDirectories"): LIST,
    ("permissions", "allow"): LIST,
    ("permissions", "ask"): LIST,
    ("permissions", "defaultMode"): MODE,
    ("permissions", "deny"): LIST,
    ("permissions", "disableBypassPermissionsMode"): _one_of("disable"),
    ("respectGitignore",): BOOLEAN,
    ("sandbox",): OBJECT,
    ("sandbox", "enabled"): BOOLEAN,
    ("statusLine",): OBJECT,
}


def is_dropped(values: Json) -> bool:
    """Tell whether every version of Claude Code ignores a file with this content."""
    return any(not flaw.only_old for flaw in flaws(values))


def flaws(values: Json) -> Iterator[Flaw]:
    """Yield each flaw in the parsed content of a settings file."""
    if not OBJECT.accepts(values):
        yield Flaw((), "the file is not an object", "Start it with {.", is_shape=True)
        return
    for place, kind in KINDS.items():
        keys_of_holder = [str(key) for key in place[:-1]]
        holder = value_at(values, dict, *keys_of_holder)
        yield from _optional(holder, place, kind)
    plugins = value_at(values, dict, "enabledPlugins")
    for name in plugins:
        yield from _optional(plugins, ("enabledPlugins", name), BOOLEAN_OR_LIST)
    status_line = values.get("statusLine")
    if OBJECT.accepts(status_line):
        yield from _required(status_line, ("statusLine", "type"), _one_of("command"))
        yield from _required(status_line, ("statusLine", "command"), STRING)
    yield from _hooks_flaws(values.get("hooks", {}))


def _hooks_flaws(events: Json) -> Iterator[Flaw]:
    """Yield the flaws in the value of `hooks`, which maps each event to a list of groups."""
    if not OBJECT.accepts(events):
        yield _misshapen(("hooks",), OBJECT)._replace(only_old=True)
        return
    for event, groups in events.items():
        is_guarding = event in GUARDING_EVENTS
        if is_guarding or event in OTHER_EVENTS.split():
            for flaw in _event_flaws(("hooks", event), groups):
                is_fatal = is_guarding and groups is not None
                yield flaw._replace(only_old=not is_fatal)


def _event_flaws(place: JsonPath, groups: Json) -> Iterator[Flaw]:
    if not LIST.accepts(groups):
        yield _misshapen(place, LIST)
        return
    for index, group in enumerate(groups):
        yield from _group_flaws((*place, index), group)


def _group_flaws(place: JsonPath, group: Json) -> Iterator[Flaw]:
    """Yield the flaws in one group, which has a list of hooks and perhaps a matcher."""
    if not OBJECT.accepts(group):
        yield _misshapen(place, OBJECT)
    elif "hooks" not in group:
        fix = f"Under `hooks`, write: {EXAMPLE}."
        yield Flaw(place, "entry outside a `hooks` list", fix, is_shape=True)
    elif not LIST.accepts(group["hooks"]):
        yield _misshapen((*place, "hooks"), LIST)
    else:
        yield from _optional(group, (*place, "matcher"), STRING)
        for index, hook in enumerate(group["hooks"]):
            yield from _hook_flaws((*place, "hooks", index), hook)


def _hook_flaws(place: JsonPath, hook: Json) -> Iterator[Flaw]:
    if not OBJECT.accepts(hook):
        yield _misshapen(place, OBJECT)
        return
    yield from _required(hook, (*place, "type"), HOOK_TYPE)
    if hook.get("type") == "command":
        yield from _required(hook, (*place, "command"), STRING)
    yield from _optional(hook, (*place, "timeout"), POSITIVE)


def _optional(holder: Json, place: JsonPath, kind: Expected) -> Iterator[Flaw]:
    """Yield a flaw if the object `holder` has the last key of `place`, with a wrong value."""
    key = place[-1]
    if key in holder and not kind.accepts(holder[key]):
        yield Flaw(place, f"{_label(place)} is not {kind.words}", "Correct it.")


def _required(holder: Json, place: JsonPath, kind: Expected) -> Iterator[Flaw]:
    """Yield a flaw if the object `holder` lacks the last key of `place`, or its value is wrong."""
    if place[-1] not in holder:
        yield Flaw(place[:-1], f"{_label(place)} is missing", f"Add it, as {kind.words}.")
    yield from _optional(holder, place, kind)


def _misshapen(place: JsonPath, kind: Expected) -> Flaw:
    """Return the flaw for a wrong level in the nesting of `hooks`."""
    problem = f"{'.'.join(map(str, place))} is not {kind.words}"
    return Flaw(place, problem, f"Under `hooks`, write: {EXAMPLE}.", is_shape=True)


def _label(place: JsonPath) -> str:
    """Name a value for the user. Inside `hooks` the last key will do, as the line is given too."""
    return str(place[-1]) if place[0] == "hooks" else ".".join(map(str, place))
