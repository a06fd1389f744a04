"""Tells whether Claude Code is in a state in which a quick compaction would spoil something."""

from __future__ import annotations

import os
import time
from collections.abc import Iterator

from eidos_hooks import MARK
from eidos_hooks.claude import (
    TRANSCRIPT_LAG,
    environment,
    objects_at,
    settings,
    transcript,
    value_at,
)
from eidos_hooks.claude.events import CompactOffer
from eidos_hooks.util import files

# Before this version, a plugin cannot replace the summary of a /compact typed in the terminal.
REPLACES_TYPED_SUMMARY = (2, 1, 358)

# These are in seconds.
PATIENCE = 3  # On a busy machine, we wait so long for the transcript to catch up.
POLL = 0.05

# A plugin that names one of these events compacts, or reads the summary.
EVENTS_WITH_SUMMARY = (b"session.compact", b"PostCompact")
PLUGIN_SOURCES = (".json", ".js", ".mjs", ".jsx", ".ts", ".mts", ".tsx")
LARGEST_SOURCE = 8 << 20


def can_replace_summary(offer: CompactOffer) -> bool:
    """Tell whether the bridge will be able to take out what the summariser writes."""
    is_typed_in_terminal = offer.is_manual and offer.is_interactive
    return offer.version >= REPLACES_TYPED_SUMMARY or not is_typed_in_terminal


def await_transcript(offer: CompactOffer) -> bool:
    """Wait for the transcript to catch up with the conversation, and tell whether it has."""
    time_passed = abs(time.time() - offer.made_at)
    time.sleep(max(TRANSCRIPT_LAG - time_passed, 0))
    deadline = time.monotonic() + PATIENCE
    while not _has_result(offer.transcript, offer.last_call):
        if time.monotonic() > deadline:
            return False
        time.sleep(POLL)
    return True


def _has_result(path: str, call: str) -> bool:
    """Tell whether a transcript has a call's result. Without a call, it only has to exist."""
    if not call:
        return os.path.isfile(path)
    for line in transcript.backwards(path):
        if call.encode() in line:
            results = transcript.blocks(transcript.parse(line), "tool_result")
            if any(result.get("tool_use_id") == call for result in results):
                return True
    return False


def plugin_that_needs_summary(root: str) -> str:
    """Return the folder of another plugin that compacts or has a PostCompact hook, or "".

    Claude Code tells no plugin what the others do, so their hooks' files are searched.
    """
    for folder in _plugin_folders(root):
        for source in _hook_sources(folder):
            is_ours = MARK in source
            if not is_ours and any(event in source for event in EVENTS_WITH_SUMMARY):
                return folder
    return ""


def _plugin_folders(root: str) -> Iterator[str]:
    """Yield the folders of the plugins that lie among the skills, and of the enabled ones."""
    home = environment.home()
    for claude_folder in (os.path.join(environment.start_folder() or root, ".claude"), home):
        skills = os.path.join(claude_folder, "skills")
        for name in files.names(skills):
            if os.path.isdir(os.path.join(skills, name, ".claude-plugin")):
                yield os.path.join(skills, name)
    is_enabled = {}
    for path in settings.paths(root):
        is_enabled.update(value_at(settings.read(path), dict, "enabledPlugins"))
    installed = files.read_object(os.path.join(home, "plugins", "installed_plugins.json"))
    for name in filter(is_enabled.get, is_enabled):
        for install in objects_at(installed, "plugins", name):
            if folder := value_at(install, str, "installPath"):
                yield folder


def _hook_sources(plugin_folder: str) -> Iterator[bytes]:
    """Yield the content of each file in which a plugin may declare a hook."""
    for place in (".claude-plugin", "hooks"):
        for folder, subfolders, names in os.walk(os.path.join(plugin_folder, place)):
            subfolders[:] = [name for name in subfolders if name not in ("node_modules", "types")]
            for name in names:
                if name.endswith(PLUGIN_SOURCES):
                    try:
                        yield files.read(os.path.join(folder, name), LARGEST_SOURCE)
                    except OSError:
                        continue
