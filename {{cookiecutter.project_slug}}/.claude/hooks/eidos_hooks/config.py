"""The settings in .eidos-config.yaml: the table of keys, and typed access to their values."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping
from typing import Generic, Literal, overload

from eidos_hooks import Json, T
from eidos_hooks.util import files, flatyaml, numbers

Delivery = Literal["auto", "stop", "quiet"]

FILE = ".eidos-config.yaml"
LIMIT = 256 << 10  # The file may have this many bytes.
MOST_STRAY_LINES = 5  # Only this many lines that are no setting are reported.
VARIABLE_PREFIX = "EIDOS_"
DELIVERIES: tuple[Delivery, ...] = ("auto", "stop", "quiet")
NULL = ("", "null", "~", "none")
YES = ("true", "yes", "on", "y", "1")
NO = ("false", "no", "off", "n", "0")


class ValueType(Generic[T]):
    """A type of value. `parse` takes a text in lower case, and raises ValueError if it is bad."""

    def __init__(self, parse: Callable[[str], T], how_to_write: str) -> None:
        self.parse = parse
        self.how_to_write = how_to_write


def _parse_switch(text: str) -> bool:
    if text not in YES + NO:
        raise ValueError(text)
    return text in YES


def _parse_delivery(text: str) -> Delivery:
    for delivery in DELIVERIES:
        if text == delivery:
            return delivery
    raise ValueError(text)


def _parse_tokens(text: str) -> int | Literal["auto"]:
    if text in (*NULL, "auto"):
        return "auto"
    return _parse_whole_number(text, numbers.TOKENS, range(1000, 10**9))


def _parse_percent(text: str) -> int | None:
    if text in (*NULL, "false", "no", "off"):
        return None
    return _parse_whole_number(text, numbers.PERCENT, range(1, 101))


def _parse_seconds(text: str) -> int:
    return _parse_whole_number(text, numbers.SECONDS, range(10**9))


def _parse_whole_number(text: str, units: dict[str, int], allowed: range) -> int:
    number = numbers.parse(text, units)
    if not number.is_integer() or int(number) not in allowed:
        raise ValueError(text)
    return int(number)


SWITCH = ValueType(_parse_switch, "true or false")
DELIVERY = ValueType(_parse_delivery, "auto, stop or quiet")
TOKENS = ValueType(_parse_tokens, "auto, or a number of tokens such as 200k")
PERCENT = ValueType(_parse_percent, "a whole percentage from 1 to 100, or null")
SECONDS = ValueType(_parse_seconds, "a number of seconds")


class Key(Generic[T]):
    """One setting. `Config.work_loop` is the key, and `config.work_loop` is its value."""

    def __init__(self, kind: ValueType[T], default: T, meaning: str) -> None:
        self.kind = kind
        self.default = default
        self.meaning = meaning  # The file has this as a comment above the key.

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    @overload
    def __get__(self, config: None, owner: type) -> Key[T]: ...
    @overload
    def __get__(self, config: Config, owner: type) -> T: ...

    def __get__(self, config: Config | None, owner: type) -> Key[T] | T:
        return self if config is None else config.value(self)


class Config:
    """The values of all settings. The environment beats the file, which beats the defaults."""

    context_tracking = Key(SWITCH, True, "Tell the model how full its context window is.")
    context_delivery = Key(DELIVERY, "auto", "auto: in the footer, at no cost. Or stop, or quiet.")
    context_window = Key(TOKENS, "auto", "The window in tokens, such as 200k, or auto.")
    context_monitor = Key(SWITCH, True, "During long work, tell the model at 70% and at 85%.")
    status_line = Key(SWITCH, False, "Show a meter in the status line. Then run: eidos.py wire")
    compact_at = Key(PERCENT, None, "Compact early, at this percentage. Then run: eidos.py wire")
    checkpoints = Key(SWITCH, True, "Save the work, and hand it over after a compaction.")
    guardian_threshold = Key(PERCENT, 65, "From here, warn before a large task; null is off.")
    checkpoint_threshold = Key(PERCENT, 70, "Ask for a checkpoint from here on; null for never.")
    checkpoint_cooldown = Key(SECONDS, 300, "Seconds before the same trigger asks again.")
    semantic_checkpoints = Key(SWITCH, False, "Also ask at turning points of the conversation.")
    remember_nudge = Key(SWITCH, False, "Ask once a session whether a spec needs an update.")
    compact_guard = Key(SWITCH, False, "Hold /compact once if there is no fresh checkpoint.")
    quick_compaction = Key(SWITCH, False, "Compact in seconds, with a handover for a summary.")
    tool_rules = Key(SWITCH, True, "Give the model the rules in eidos/rules/ when they match.")
    spec_context = Key(SWITCH, True, "Give the model a spec's tldr when it touches its files.")
    edit_recovery = Key(SWITCH, True, "After a rejected Edit, say why and what to do.")
    readme_context = Key(SWITCH, False, "Give the model the start of a folder's README.")
    write_guard = Key(SWITCH, False, "Ask you before a Write replaces an unread file.")
    audit_log = Key(SWITCH, False, "Log each tool call in audit.jsonl, beside the records.")
    work_loop = Key(SWITCH, True, "Let /eidos-loop and ultrawork repeat a task until it is done.")
    subagent_watch = Key(SWITCH, True, "Tell the model of empty, failed or silent subagents.")
    todo_continuation = Key(SWITCH, False, "Send the model on while it has open tasks.")

    def __init__(self, root: str, environ: Mapping[str, str]) -> None:
        self.values: dict[str, Json] = {}  # This has only the values that were given, by name.
        self.problems: list[tuple[str, str]] = []  # Each has a problem and its fix.
        self.entries: dict[str, tuple[Json, int]] = {}  # Each has a value as written, and its line.
        self._read_file(os.path.join(root, FILE))
        for variable in environ:
            if variable.startswith(VARIABLE_PREFIX) and environ[variable]:
                name = variable.removeprefix(VARIABLE_PREFIX).lower()
                self._set(name, environ[variable], variable)

    def value(self, key: Key[T]) -> T:
        value: T = self.values.get(key.name, key.default)
        return value

    def is_on(self, name: str, *, default: bool) -> bool:
        """Tell whether a key is on. It may also be another tool's, or a user's own switch."""
        if name in KEYS:
            return bool(self.value(KEYS[name]))
        return bool(self.values.get(name, default))

    def _read_file(self, path: str) -> None:
        text = ""
        try:
            text = files.read_text(path, LIMIT)
        except FileNotFoundError:
            pass
        except OSError as error:
            self.problems.append((f"{FILE}: {error.strerror}; using the defaults.", "Replace it."))
        document = flatyaml.FlatYaml(text)
        for line in document.stray_lines[:MOST_STRAY_LINES]:
            problem = f"{FILE}:{line}: this line is ignored."
            self.problems.append((problem, "Write it as `key: value`."))
        for name, entry in document.entries.items():
            self.entries[name] = (entry.value, entry.line)
            self._set(name, entry.value, f"{FILE}:{entry.line}")

    def _set(self, name: str, written: Json, place: str) -> None:
        """Set a key to a value as it was written. `place` names its line or its variable.

        A value that cannot be used is noted as a problem, and the earlier one stays.
        """
        if name not in KEYS:  # Of a key that is not ours, we keep only whether it is on.
            is_off = isinstance(written, str) and written.lower() in NO + NULL
            self.values[name] = not is_off
            return
        key = KEYS[name]
        if not isinstance(written, str):
            self._refuse(key, "that, or have lines below it", place)
            return
        try:
            self.values[name] = key.kind.parse(written.strip().lower())
        except ValueError:
            from eidos_hooks.redact import excerpt

            self._refuse(key, repr(excerpt(written, 40)), place)

    def _refuse(self, key: Key[Json], bad_value: str, place: str) -> None:
        problem = f"{place}: {key.name} cannot be {bad_value}; using {spell(self.value(key))}."
        self.problems.append((problem, f"Write {key.kind.how_to_write}."))


KEYS: dict[str, Key[Json]] = {key.name: key for key in vars(Config).values() if type(key) is Key}
SWITCHES = [name for name, key in KEYS.items() if key.kind is SWITCH]


def spell(value: object) -> str:
    """Return a value as the file would have it."""
    return "null" if value is None else str(value).lower()
