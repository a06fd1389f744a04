"""Our entries in a settings file: what they are, and how they go in and come out."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import Any

from eidos_hooks.claude import settings, settings_file
from eidos_hooks.claude.entries import ENTRIES, Entry
from eidos_hooks.claude.fields import field, objects
from eidos_hooks.claude.settings import LOCAL, SHARED
from eidos_hooks.claude.window import CAP, PERCENT
from eidos_hooks.config import Config
from eidos_hooks.project import files
from eidos_hooks.text.errors import BadFileError
from eidos_hooks.text.jsontext import Document

# Our command, changed or not, or one that runs our script as a hook and does nothing else.
OURS = re.compile(
    r"(?P<loop>for py in [\w ]+; do out=\$\()?(?:\S*env +|uv run +)?"
    r"(?:(?:\$?py|\S*python[\d.]*(?:\.exe)?)(?: +-\w+)* +)?"
    r"""["']?(?:\$\{?CLAUDE_PROJECT_DIR\}?["']?/|\./|/[^;&|]*/(?=\S+ +hook ))?"""
    r"""\.claude/hooks/eidos\.py["']?"""
    r"(?: +(?!doctor|wire|unwire|usage|checkpoints)\w[\w-]*){0,3}(?: +2>/dev/null)?"
    r"(?(loop)\).*|(?: *\|\| *(?:true|exit 0))?)"
)
# Lists what compact_at put into the file, so that the user's own values can be told apart.
RECEIPT = "EIDOS_WROTE"
WINDOW = "autoCompactWindow"


def command(arguments: str) -> str:
    """Never exits 2, which would block, and passes on only the output of a run that succeeded.

    -I keeps the user's modules and variables out, and -S spares the search for packages.
    """
    script = '"$CLAUDE_PROJECT_DIR/.claude/hooks/eidos.py"'
    run = f'out=$($py -IS {script} {arguments} 2>/dev/null) && {{ printf %s "$out"; exit 0; }}'
    last = "cat >/dev/null"
    if arguments == "hook SessionStart":
        last += """; echo '{"systemMessage": "eidos: the hooks cannot run. They need Python 3.9+ and .claude/hooks/eidos.py."}'"""  # noqa: E501
    return f"for py in python3 python; do {run}; done; {last}"


def hook_for(entry: Entry) -> dict[str, Any]:
    """Without a statusMessage, the model is sent the whole command with every block."""
    return {
        "type": "command",
        "command": command(f"hook {entry.words}"),
        "timeout": entry.timeout,
        "statusMessage": "eidos",
    }


def group_for(entry: Entry) -> dict[str, Any]:
    if entry.matcher:
        return {"matcher": entry.matcher, "hooks": [hook_for(entry)]}
    return {"hooks": [hook_for(entry)]}


def hooks_for(entries: Iterable[Entry] = ENTRIES) -> dict[str, list[dict[str, Any]]]:
    """The value of `hooks` in a file that has these entries and no others."""
    hooks: dict[str, list[dict[str, Any]]] = {}
    for entry in entries:
        hooks.setdefault(entry.event, []).append(group_for(entry))
    return hooks


def entry(words: str) -> dict[str, Any]:
    return next(hook_for(entry) for entry in ENTRIES if entry.words == words)


STATUS_LINE = {"type": "command", "command": command("statusline")}


def is_ours(hook: Any) -> bool:
    words = [field(hook, str, "command"), *map(str, field(hook, list, "args"))]
    return bool(OURS.fullmatch(" ".join(words).strip()))


def has_foreign_status_line(found: dict[str, Any]) -> bool:
    return "statusLine" in found and not is_ours(found["statusLine"])


def commands(found: dict[str, Any]) -> dict[str, str]:
    """The commands in these settings that are exactly ours, by their words. No other is run."""
    present = {}
    for entry in ENTRIES:
        ours = hook_for(entry)["command"]
        for group in objects(found, "hooks", entry.event):
            if any(hook.get("command") == ours for hook in objects(group, "hooks")):
                present[entry.words] = ours
    if field(found, str, "statusLine", "command") == STATUS_LINE["command"]:
        present["statusLine"] = STATUS_LINE["command"]
    return present


def is_wired(root: str, name: str) -> bool:
    try:
        return any(
            is_ours(hook)
            for *_, hook in settings_file.entries(settings_file.load(root, name).value())
        )
    except BadFileError:
        return False


def target(root: str) -> str:
    """The file that holds our entries: the shared one, unless they are only in the local one."""
    return LOCAL if is_wired(root, LOCAL) and not is_wired(root, SHARED) else SHARED


def wire(root: str, document: Document, config: Config) -> None:
    """Give it the config file alone, since the environment is one person's, for one moment."""
    set_entries(document, ENTRIES)
    # The local file must not hide what the user has set. The shared one is the same for everyone.
    home, shared, _ = settings.paths(root)
    local = document.name == LOCAL
    taken = local and has_foreign_status_line(files.read_object(shared))
    set_status_line(document, config.status_line and not taken)
    set_compaction(document, config.compact_at, settings.merged([home, shared] if local else []))


def hidden_values(root: str) -> list[str]:
    """The values in the home settings that compact_at overrules in this project."""
    paths = settings.paths(root)
    home, merged = settings.merged(paths[:1]), settings.merged(paths)
    receipt = field(merged, str, "env", RECEIPT).split()
    own, used = ({WINDOW: x.get(WINDOW), PERCENT: x["env"].get(PERCENT)} for x in (home, merged))
    return [
        f"compact_at hides `{name}: {value}` of your home settings in this project."
        for name, value in own.items()
        if value and str(value) != str(used[name]) and f"{name}={used[name]}" in receipt
    ]


def unwire(document: Document) -> None:
    set_compaction(document, None, {})
    set_status_line(document, False)
    set_entries(document, [])


def set_hooks(document: Document, events: list[str]) -> None:
    set_entries(document, ENTRIES)


def set_entries(document: Document, wanted: Iterable[Entry]) -> None:
    """Leaves exactly these entries of ours in the file. Those that are right are not touched."""
    found = document.value()
    missing = list(wanted)
    surplus = []
    for event, g, h, hook in settings_file.entries(found):
        matcher = found["hooks"][event][g].get("matcher", "")
        matchers = ("", "*") if matcher in ("", "*") else (matcher,)
        for entry in missing:
            if entry.event == event and entry.matcher in matchers and hook == hook_for(entry):
                missing.remove(entry)
                break
        else:
            if is_ours(hook):
                surplus.append(("hooks", event, g, "hooks", h))
    for place in reversed(surplus):
        # With its group, its event and `hooks`, as far as it was all that they held.
        hooks = document.value()["hooks"]
        sizes = (len(hooks[place[1]][place[2]]["hooks"]), len(hooks[place[1]]), len(hooks))
        depth = next((depth for depth, size in zip((5, 3, 2), sizes) if size > 1), 1)
        document.remove(place[:depth])
    if missing and "hooks" not in document.value():
        document.add((), hooks_for(missing), "hooks")
        return
    for event, groups in hooks_for(missing).items():
        if event in document.value()["hooks"]:
            for group in groups:
                document.add(("hooks", event), group)
        else:
            document.add(("hooks",), groups, event)


def set_status_line(document: Document, wanted: bool) -> None:
    found = document.value()
    current = field(found, str, "statusLine", "command") == STATUS_LINE["command"]
    if has_foreign_status_line(found) or (wanted and current):
        return
    if "statusLine" in found:
        document.remove(("statusLine",))
    if wanted:
        document.add((), STATUS_LINE, "statusLine")


def set_compaction(document: Document, percent: int | None, beneath: dict[str, Any]) -> None:
    """The percentage alone would lift a 400k window to 1M, so the window is pinned with it."""
    before, text = document.value(), document.text
    receipt = field(before, str, "env", RECEIPT).split()
    if receipt:
        document.remove(("env", RECEIPT))
    if f"{PERCENT}={field(before, str, 'env', PERCENT)}" in receipt:
        document.remove(("env", PERCENT))
    if f"{WINDOW}={before.get(WINDOW)}" in receipt:
        document.remove((WINDOW,))
    if "env" in receipt and not document.value()["env"]:
        document.remove(("env",))
    if percent is None:
        return
    found, wrote = document.value(), []
    if not isinstance(found.get("env", {}), dict):
        raise document.error(("env",), "env is not an object", "Make it one.")
    own_window = WINDOW not in found and WINDOW not in beneath
    own_percent = all(PERCENT not in field(x, dict, "env") for x in (found, beneath))
    if own_window:
        document.add((), CAP, WINDOW)
        wrote.append(f"{WINDOW}={CAP}")
    variables = {PERCENT: str(percent)} if own_percent else {}
    wrote += [f"{name}={value}" for name, value in variables.items()]
    if wrote and "env" not in found:
        document.add((), {**variables, RECEIPT: " ".join([*wrote, "env"])}, "env")
    elif wrote:
        for name, value in {
            **variables,
            RECEIPT: " ".join(wrote + ["env"] * ("env" in receipt)),
        }.items():
            document.add(("env",), value, name)
    if document.value() == before:
        document.text = text
