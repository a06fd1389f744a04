"""Finds the reply that an event is about, and makes a reading of it."""

from __future__ import annotations

from eidos_hooks.claude import transcript
from eidos_hooks.claude.events import Event
from eidos_hooks.claude.transcript import Reply
from eidos_hooks.claude.window import CAP, Reading, Window, family
from eidos_hooks.config import Config
from eidos_hooks.core.state import State


def newest_id(path: str) -> str:
    reply = transcript.newest(path)
    return reply.id if reply else ""


def window(root: str, config: Config, state: State, reply: Reply, size: int = 0) -> Window:
    """Only Stop and tool events carry the model and its size; the others rely on memory."""
    model = state.session.get("model", "")
    if not size and (family(model) or model) in ("", family(reply.model) or reply.model):
        size = state.session.get("size", 0)
    found = Window(root, config.context_window, reply, size, model)
    point = found.compacts_at or CAP
    # Where compacting would free too little, Claude Code lifts its own limit instead.
    if found.tokens == CAP and config.context_window == "auto" and reply.tokens > point:
        raised = transcript.raised_window(reply.path) or state.stretch.get("raised")
        if raised:
            state.stretch["raised"] = raised
            found = Window(root, raised, reply, size, model)
            found.source = "Claude Code, which raised it for this conversation"
    return found


def measure(
    root: str, event: Event, config: Config, state: State, wait: bool = False
) -> Reading | None:
    session, given = state.session, event.percent
    stopping = event.kind == "stop"
    # Two replies in a row can have the same text, so the one already seen does not count.
    expecting = stopping and (state.turn.pop("awaiting", False) or event.continued)
    old = (session.get("stale"), session.get("seen") if expecting else None)

    def arrived(reply: Reply) -> bool:
        if any(call.id in reply.calls for call in event.calls):
            return True
        if reply.answered or reply.id in old or (event.calls and reply.calls):
            return False
        ending = event.reply.strip()
        return not ending or (reply.final and bool(reply.text) and ending.endswith(reply.text))

    if given is None and (stopping or wait):
        reply = transcript.await_reply(event.transcript, arrived)
    else:
        reply = transcript.newest(event.transcript)
    if reply is None or reply.id == session.get("stale"):
        reply = Reply({})
    if stopping:
        session["seen"], session["given"] = reply.id, given
    elif given is None and event.kind == "prompt" and reply.id == session.get("seen"):
        given = session.get("given")
    if given is None and not reply.tokens:  # Some gateways report zero.
        return None
    reply.model = event.model or reply.model
    found = window(root, config, state, reply, event.size)
    tokens = reply.tokens if given is None else round(found.tokens * given / 100)
    reading = Reading(tokens, found, given)
    if stopping:
        session["reading"] = [reply.tokens, reading.percent]
    return reading
