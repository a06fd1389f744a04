"""Answers one event: it reads the input, runs the features in turn, and prints one reply."""

from __future__ import annotations

import importlib
import json
import os
import sys
import time
from collections.abc import Callable, Iterable
from typing import Optional

from eidos_hooks import SPECS
from eidos_hooks.claude import events
from eidos_hooks.config import Config
from eidos_hooks.core import outputs, tracking
from eidos_hooks.core.context import Context
from eidos_hooks.core.feature import READING, Feature, FeatureOutput
from eidos_hooks.core.outputs import Ask, Hold, Output, Tell
from eidos_hooks.core.state import State
from eidos_hooks.features import FEATURES
from eidos_hooks.hook import reply
from eidos_hooks.meter import current, memory
from eidos_hooks.specs import notes
from eidos_hooks.storage import signposts
from eidos_hooks.storage.store import SESSIONS, BusyError, Store, UnsavedError
from eidos_hooks.util import fitting

INPUT_LIMIT = 32 << 20  # An event may have this many bytes.
SEEN_BY_USER = (events.Start, events.Prompt, events.Stop)  # A message to the user fits these.

# This is a feature's function for one kind of event, such as `on_stop`.
Handler = Callable[[events.Event, Context], Optional[Iterable[Output]]]


def main(
    store: Store,
    event_name: str,
    part: str = "",
    is_wanted: Callable[[events.Event], bool] | None = None,
) -> None:
    """Answer the event on standard input. An error is logged, and never raised.

    Nothing is printed or stored if the project has no eidos/ folder, or if `is_wanted` says no.
    """
    data = _read_input()
    if not data or not os.path.isdir(os.path.join(store.root, SPECS)):
        return
    try:
        if len(data) > INPUT_LIMIT:
            raise ValueError(f"the event is larger than {INPUT_LIMIT >> 20} MB")
        decoded = data.decode("utf-8", "replace").removeprefix("\ufeff")
        event = events.parse(event_name, json.loads(decoded), part)
        if is_wanted is None or is_wanted(event):
            reply.send(respond(store, event))
    except Exception as error:
        store.log_error(event_name, "dispatch", error)


def respond(store: Store, event: events.Event) -> str:
    """Run the features on an event, save the session's state, and return the reply."""
    _open_store(store, event)
    state = State(store, event.session)
    context = Context(store, event, Config(store.root, os.environ), state)
    handlers = _load_handlers(context)  # Imports are slow, so they come before the lock.
    state.lock()
    try:
        context.attempt("session", lambda: _update_state(context))
        _run_features(context, handlers)
        merged = reply.merge(context, context.feature_outputs)
        context.attempt("session", lambda: current.remember(context, reply.text_for_model(merged)))
        why_unsaved = state.session.unsaved
        if isinstance(event, SEEN_BY_USER):  # At any other event, the news waits in the state.
            state.session.unsaved = ""
    finally:
        state.unlock()
    if isinstance(state.obstacle, BusyError):
        context.log(state.obstacle, "state")
    if state.save_error:
        # A feature whose changes are lost would say the same at every event, so it is left out.
        stateless = [each for each in context.feature_outputs if not each.feature.needs_state]
        merged = reply.merge(context, stateless)
        why_unsaved = str(state.save_error.strerror)
    if why_unsaved and isinstance(event, SEEN_BY_USER):
        merged += reply.unsaved_notice(context, why_unsaved)
    if isinstance(event, (events.Start, events.End)):
        context.attempt("pruning", lambda: _prune(store))
    return reply.render(event, merged)


def load_handler(feature: Feature, kind: type[events.Event]) -> Handler:
    """Import a feature's module, and return its function for a kind of event."""
    module = importlib.import_module(f"eidos_hooks.features.{feature.name}")
    handler: Handler = getattr(module, kind.HANDLER)
    return handler


def _read_input() -> bytearray:
    """Read standard input to its end, but keep only a little more than the limit."""
    data = bytearray()
    while piece := sys.stdin.buffer.read(1 << 16):
        if len(data) <= INPUT_LIMIT:
            data += piece
    return data


def _open_store(store: Store, event: events.Event) -> None:
    """Create the store if need be, move an earlier release's files into it, and tell the bridge.

    An update can come in the middle of a session, so the move is tried not only at a start, but
    whenever the store lacks the session's state.
    """
    try:
        store.claim()
        has_state = os.path.exists(store.path(SESSIONS, f"{event.session}.json"))
        if isinstance(event, events.Start) or not has_state:
            from eidos_hooks.storage import migration

            migration.run(store, event.session)
        if isinstance(event, events.End) and not event.agent:
            signposts.take_down(event.session)
        else:
            signposts.put_up(store, event.session)
    except OSError as error:
        store.log_error(event.NAME, "store", error)


def _prune(store: Store) -> None:
    """Remove what is too old, whichever features are on."""
    from eidos_hooks.claude import retention

    store.prune()
    if retention.period(store.root):
        from eidos_hooks.history import pruning, records

        pruning.remove_overdue(records.Records(store))


def _load_handlers(context: Context) -> list[tuple[Feature, Handler]]:
    """Load the features that are on and handle this event. One that fails to load is logged."""
    kind = type(context.event)
    handlers = []
    for feature in FEATURES:
        if kind in feature.events and feature.is_on(context.config):
            try:
                handlers.append((feature, load_handler(feature, kind)))
            except (Exception, SystemExit) as error:
                context.log(error, feature.name)
    return handlers


def _update_state(context: Context) -> None:
    """Bring the state up to this event before any feature runs, in a paused session too."""
    event = context.event
    state = context.state
    declared = [READING, *(feature.instruction for feature in FEATURES)]
    instructions = {instruction.name: instruction for instruction in declared if instruction}
    tracker = tracking.Tracker(state, context.position, instructions)
    if event.moved_from and not state.session.continues:
        tracker.take_over(State.read(context.store, event.moved_from))
        from eidos_hooks.core import forks

        forks.inherit_spans(context.store, event.moved_from, event.session, time.time())
    tracker.follow(event, lambda: _may_be_subagents_compaction(context))
    if state.session.copied_at:
        from eidos_hooks.core import forks

        forks.inherit(context.store, state, event.transcript)
    if isinstance(event, events.Start) and event.after_compaction:
        notes.forget(context)
    if not context.in_subagent:
        memory.follow(event, state)


def _may_be_subagents_compaction(context: Context) -> bool:
    """Tell whether an automatic compaction that names no agent is not the main conversation's.

    Old versions do not say whose it is, but the main conversation needs none while it has room.
    """
    if memory.MeterSession.of(context.state).model_size:
        return False  # A version that gives the model's size would have named a subagent.
    measurement = current.measure(context)
    return measurement is not None and not measurement.reached(100)


def _run_features(context: Context, handlers: list[tuple[Feature, Handler]]) -> None:
    """Run the features until one holds the event, and gather their outputs in the context."""
    context.room = reply.room_for_model(context.event)
    is_forgotten = context.is_forgotten
    for feature, handler in handlers:
        is_silenced = context.state.session.paused or (is_forgotten and feature.keeps_history)
        if is_silenced and not feature.while_paused:
            continue
        yielded = _run_feature(context, feature, handler)
        context.feature_outputs += [FeatureOutput(feature, output) for output in yielded]
        if any(isinstance(output, Hold) for output in yielded):
            break


def _run_feature(context: Context, feature: Feature, handler: Handler) -> list[Output]:
    """Return a feature's outputs. If it fails there are none, and its changes are undone."""
    context.feature = feature
    room_before = context.room
    yielded = context.attempt(feature.name, lambda: _collect_outputs(context, feature, handler))
    if yielded is None:
        context.room = room_before
        return []
    return yielded


def _collect_outputs(context: Context, feature: Feature, handler: Handler) -> list[Output]:
    """Call a feature's handler, check each output, and take its size off the room that is left."""
    yielded = []
    try:
        for output in handler(context.event, context) or ():
            outputs.check(output, context.event)
            if isinstance(output, Ask) and not feature.instruction:
                raise TypeError("it yields an Ask, but its row has no instruction")
            if isinstance(output, Tell):
                context.room -= output.size + len(fitting.GAP)
            yielded.append(output)
    except UnsavedError as error:
        # The disk has failed and not the feature, so what the feature has done so far stands.
        context.log(error)
        context.state.session.unsaved = str(error)
    return yielded
