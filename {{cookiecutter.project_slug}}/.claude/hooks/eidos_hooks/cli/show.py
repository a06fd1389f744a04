"""Prints the handover that the newest session would get, or one of its steps whole."""

from __future__ import annotations

import os
import re
from argparse import Namespace

from eidos_hooks.briefing import composing, parts, wording
from eidos_hooks.claude import environment, hook_output, project_sessions, transcript
from eidos_hooks.claude.events import Expansion
from eidos_hooks.config import Config
from eidos_hooks.core.state import State
from eidos_hooks.history import steps
from eidos_hooks.history.catalog import Catalog
from eidos_hooks.history.records import SHORT_ID
from eidos_hooks.history.snapshot import Snapshot
from eidos_hooks.meter.measuring import Meter
from eidos_hooks.storage import migration
from eidos_hooks.storage.store import Store

CONTROL_CHARACTER = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")  # A terminal would obey these.
NO_SESSION = "this project has no session yet."


def run(store: Store, arguments: Namespace) -> int:
    catalog = Catalog(store)
    if arguments.step is None:
        migration.run(store)  # No record that is left to move has a numbered step.
        text = _handover(store, catalog)
    else:
        text = _step(catalog, _step_number(arguments.step))
    print(CONTROL_CHARACTER.sub("", text))
    return 0


def _sessions(catalog: Catalog) -> list[str]:
    """Return the project's sessions, newest first. One that runs this command comes before all."""
    return sorted(catalog.last_used, key=lambda name: name != environment.calling_session())


def _handover(store: Store, catalog: Catalog) -> str:
    """Return the pages that /eidos-resume would give for the newest session."""
    source = _newest_snapshot(catalog)
    if not _is_open(source.record.session):
        source = source.with_only_running(())  # Background work ends with its process.
    state = State.read(store, source.record.session)
    reply = transcript.Reply(transcript.last_response(source.transcript, after=0))
    meter = Meter(store, Config(store.root, os.environ), state)
    window = meter.window_at(reply, reply.timestamp)
    entries = (*hook_output.FURTHER_PARTS[Expansion.NAME], parts.MAIN)
    page_sizes = parts.Route(Expansion.NAME, entries).page_sizes()
    briefing = composing.compose(
        catalog.records, source, "", page_sizes, window.tokens, is_for_other_session=True
    )
    size = f"That is the session {source.record.session[:SHORT_ID]}: {briefing.news}."
    return "\n\n".join([*briefing.pages, size]).strip()


def _is_open(session: str) -> bool:
    open_sessions = [name for _, name, _ in project_sessions.open_now()]
    return session in (environment.calling_session(), *open_sessions)


def _newest_snapshot(catalog: Catalog) -> Snapshot:
    """Return the snapshot of the newest session in which anything was said."""
    for session in _sessions(catalog):
        if catalog.is_withheld(session):
            name = session[:SHORT_ID]
            raise ValueError(f"the newest session, {name}, is paused, forgotten or deleted.")
        source = catalog.load_snapshot(session)
        if source and source.items:
            return source
    raise ValueError(NO_SESSION)


def _step_number(word: str) -> int:
    if not re.fullmatch(r"#?[1-9]\d{0,8}", word):
        raise ValueError(
            f"{word} is no step. Give the number that stands after a #, as in: show 12"
        )
    return int(word.removeprefix("#"))


def _step(catalog: Catalog, number: int) -> str:
    session = next(iter(_sessions(catalog)), None)
    if session is None:
        raise ValueError(NO_SESSION)
    matches = list(steps.find(catalog, session, number))
    if not matches:
        work = f"the session {session[:SHORT_ID]} and the work that it has resumed"
        raise ValueError(
            f"{work} have no step {number}, or it was rewound, paused, forgotten or deleted."
        )
    return "\n\n".join(_worded(step, with_session=len(matches) > 1) for step in matches)


def _worded(step: steps.Step, *, with_session: bool) -> str:
    lines = wording.whole_lines(step.item)
    if with_session:
        lines.insert(0, f"In the session {step.session[:SHORT_ID]}:")
    if not step.has_transcript:
        lines.append("(Its transcript is gone, so this is all that the record has kept of it.)")
    return "\n".join(lines)
