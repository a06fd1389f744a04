"""The settings in .eidos-config.yaml: one table, and its reader."""

from __future__ import annotations

import os
from collections.abc import Mapping

from eidos_hooks import Json, files, flatyaml

FILE = ".eidos-config.yaml"
LIMIT = 256 << 10
NULL = ("", "null", "~", "none")
YES, NO = ("true", "yes", "on", "y", "1"), ("false", "no", "off", "n", "0")

# Each type: (how to write it, the words that it takes, the suffixes of a number, its range)
TYPES: dict[str, tuple[str, dict[str, Json], dict[str, int], range]] = {
    "switch": ("true or false", {word: word in YES for word in YES + NO}, {}, range(0)),
    "delivery": ("stop or quiet", {"stop": "stop", "quiet": "quiet"}, {}, range(0)),
    "tokens": (
        "auto, or a number of tokens such as 200k",
        dict.fromkeys((*NULL, "auto"), "auto"),
        {"k": 1000, "m": 10**6},
        range(1000, 10**9),
    ),
    "percent": (
        "a whole percentage from 1 to 100, or null",
        dict.fromkeys((*NULL, "false", "no", "off")),
        {"%": 1},
        range(1, 101),
    ),
    "seconds": ("a number of seconds", {}, {"s": 1, "m": 60, "h": 3600}, range(10**9)),
}

# key: (type, default, help)
KEYS: dict[str, tuple[str, Json, str]] = {
    "context_tracking": ("switch", True, "Tell the model how full its context window is."),
    "context_delivery": ("delivery", "stop", "stop: at once, one request a turn. quiet: free."),
    "context_window": ("tokens", "auto", "The window in tokens, such as 200k, or auto."),
    "context_monitor": ("switch", True, "During long work, tell the model at 70% and at 85%."),
    "status_line": ("switch", False, "Show a meter in the status line. Then run: eidos.py wire"),
    "compact_at": ("percent", None, "Compact early, at this percentage. Then run: eidos.py wire"),
    "checkpoints": ("switch", True, "Save the work before a compaction, and recall it after."),
    "guardian_threshold": ("percent", 65, "Save a snapshot at this percentage; null for never."),
    "checkpoint_threshold": ("percent", 70, "Ask for a checkpoint from here on; null for never."),
    "checkpoint_cooldown": ("seconds", 300, "Seconds before the same trigger asks again."),
    "semantic_checkpoints": ("switch", False, "Also ask at turning points of the conversation."),
    "remember_nudge": ("switch", False, "Ask once a session whether a spec needs an update."),
    "compact_guard": ("switch", False, "Hold /compact once if there is no fresh checkpoint."),
    "tool_rules": ("switch", True, "Give the model the rules in eidos/rules/ when they match."),
    "spec_context": ("switch", True, "Give the model a spec's tldr when it touches its files."),
    "edit_recovery": ("switch", True, "After a rejected Edit, say why and what to do."),
    "readme_context": ("switch", False, "Give the model the start of a folder's README."),
    "write_guard": ("switch", False, "Ask you before a Write replaces an unread file."),
    "audit_log": ("switch", False, "Log each tool call in .eidos/audit.jsonl."),
    "work_loop": ("switch", True, "Let /eidos-loop and ultrawork repeat a task until it is done."),
    "subagent_watch": ("switch", True, "Tell the model of empty, failed or silent subagents."),
    "todo_continuation": ("switch", False, "Send the model on while it has open tasks."),
}


def convert(kind: str, raw: Json) -> Json:
    _, words, suffixes, allowed = TYPES[kind]
    if not isinstance(raw, str):
        raise ValueError(raw)
    text = raw.strip().lower()
    if text in words:
        return words[text]
    scale = suffixes.get(text[-1:])
    head, *groups = (text[:-1] if scale else text).strip().replace(" ", ",").split(",")
    if any(len(group) != 3 for group in groups):
        raise ValueError(raw)  # "1,5m" is not 15 million.
    number = round(float(head + "".join(groups)) * (scale or 1), 6)
    if not number.is_integer() or int(number) not in allowed:
        raise ValueError(raw)
    return int(number)


class Config:
    """The environment beats the file, and the file beats the defaults."""

    def __init__(self, root: str, environ: Mapping[str, str]) -> None:
        self.values = {key: default for key, (_, default, _) in KEYS.items()}
        self.problems: list[tuple[str, str]] = []  # Each with its fix.
        self.entries: dict[str, tuple[Json, int]] = {}
        try:
            self.entries, stray = flatyaml.parse(files.read_text(os.path.join(root, FILE), LIMIT))
            self.problems += [
                (f"{FILE}:{line}: this line is ignored.", "Write it as `key: value`.")
                for line in stray[:5]
            ]
        except FileNotFoundError:
            pass
        except OSError as error:
            self.problems.append((f"{FILE}: {error.strerror}; using the defaults.", "Replace it."))
        for key, (raw, line) in self.entries.items():
            self._set(key, raw, f"{FILE}:{line}")
        for name in environ:
            if name.startswith("EIDOS_") and environ[name]:
                self._set(name[6:].lower(), environ[name], name)

    def _set(self, key: str, raw: Json, place: str) -> None:
        if key not in KEYS:  # Another tool's, or the switch of one of the user's snippets.
            self.values[key] = not (isinstance(raw, str) and raw.lower() in NO + NULL)
            return
        kind = KEYS[key][0]
        try:
            self.values[key] = convert(kind, raw)
        except ValueError:
            value = repr(raw[:40]) if isinstance(raw, str) else "that, or have lines below it"
            problem = f"{place}: {key} cannot be {value}; using {spell(self.values[key])}."
            self.problems.append((problem, f"Write {TYPES[kind][0]}."))

    def __getitem__(self, key: str) -> Json:
        return self.values[key]

    def on(self, *keys: str) -> bool:
        return all(self.values.get(key, True) for key in keys)


def spell(value: Json) -> str:
    return "null" if value is None else str(value).lower()
