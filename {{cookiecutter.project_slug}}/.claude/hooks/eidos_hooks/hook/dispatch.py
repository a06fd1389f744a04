"""One event in, the enabled features in turn, one reply out."""

from __future__ import annotations

import json
import os
import sys
from collections.abc import Callable

from eidos_hooks import SPECS
from eidos_hooks.claude import events, hook_output
from eidos_hooks.config import Config
from eidos_hooks.core import tracking
from eidos_hooks.core.context import Context
from eidos_hooks.core.feature import READING, Feature, FeatureOutput, Handler
from eidos_hooks.core.outputs import Ask, Confirm, Hold, Note, Output, Show, Tell, check, text
from eidos_hooks.core.state import State
from eidos_hooks.features import FEATURES
from eidos_hooks.meter import current, memory
from eidos_hooks.storage.store import PRIVATE, SESSIONS, BusyError, Store, UnsavedError
from eidos_hooks.util import fitting

INPUT_LIMIT = 32 << 20
# Characters for the user, and for the model before a tool call.
MESSAGE_BUDGET = 1500
TOOL_BUDGET = 2000
# The events at which a message for the user is in place.
SEEN_BY_USER = (events.Start, events.Prompt, events.Stop)


def main(
    store: Store, name: str, part: str = "", is_wanted: Callable[[events.Event], bool] | None = None
) -> None:
    """Answers the event on standard input. It never fails, and reads the input to its end.

    If `is_wanted` says no, nothing is printed or written.
    """
    data = bytearray()
    while piece := sys.stdin.buffer.read(1 << 16):  # Reserving room for the most would cost time.
        if len(data) <= INPUT_LIMIT:
            data += piece
    if not data or not os.path.isdir(os.path.join(store.root, SPECS)):
        return
    try:
        if len(data) > INPUT_LIMIT:
            raise ValueError(f"the event is larger than {INPUT_LIMIT >> 20} MB")
        decoded = data.decode("utf-8", "replace").removeprefix("\ufeff")
        event = events.parse(name, json.loads(decoded), part)
        if is_wanted and not is_wanted(event):
            return
        reply = respond(store, event)
        sys.stdout.buffer.write(reply.encode("utf-8", "replace"))
        sys.stdout.buffer.flush()
    except Exception as error:
        store.log_error(name, "dispatch", error)


def respond(store: Store, event: events.Event) -> str:
    _open_store(store, event)
    state = State(store, event.session)
    context = Context(store, event, Config(store.root, os.environ), state)
    handlers = _load_handlers(event, context)  # Imports are slow, so they come before the lock.
    state.lock()
    try:
        context.attempt("session", lambda: _follow(event, context))
        _run_features(event, context, handlers)
        outputs = _merge(event, context, context.said)
        context.attempt("session", lambda: _remember_measurement(event, context, outputs))
        failure = state.session.unsaved  # Why a record was lost.
        if isinstance(event, SEEN_BY_USER):  # Until then it waits in the state.
            state.session.unsaved = ""
    finally:
        state.unlock()
    if isinstance(state.obstacle, BusyError):
        context.log(state.obstacle, "state")
    if state.lost_to:
        # A feature whose changes are lost would say the same at every event.
        stateless = [said for said in context.said if not said.feature.needs_state]
        outputs = _merge(event, context, stateless)
        failure = str(state.lost_to.strerror)
    if failure and isinstance(event, SEEN_BY_USER):
        outputs += _unsaved_notice(event, failure, store.copy.command)
    if isinstance(event, (events.Start, events.End)):
        context.attempt("pruning", store.prune)
    return _render(event, outputs)


def _open_store(store: Store, event: events.Event) -> None:
    """An update can come in the middle of a session, whose state is then still in the project."""
    try:
        store.claim()
        has_state = os.path.exists(store.path(SESSIONS, f"{event.session}.json"))
        if isinstance(event, events.Start) or not has_state:
            from eidos_hooks.storage import migration

            migration.run(store, event.session)
    except OSError as error:
        store.log_error(event.NAME, "store", error)


def _load_handlers(event: events.Event, context: Context) -> dict[Feature, Handler]:
    handlers: dict[Feature, Handler] = {}
    for feature in FEATURES:
        if type(event) in feature.events and feature.is_on(context.config):
            try:
                handlers[feature] = feature.handler(event)
            except (Exception, SystemExit) as error:
                context.log(error, feature.name)
    return handlers


def _follow(event: events.Event, context: Context) -> None:
    """Brings the state up to this event. That happens in a paused session too."""

    def has_room() -> bool:
        if memory.MeterSession.of(context.state).size:
            return False  # A version that gives the size also says whose compaction it is.
        measurement = current.measure(context)
        return measurement is not None and not measurement.reached(100)

    declared = [READING, *(feature.instruction for feature in FEATURES)]
    instructions = {instruction.name: instruction for instruction in declared if instruction}
    tracker = tracking.Tracker(context.state, context.position, instructions)
    if event.moved_from and not context.state.session.continues:
        tracker.take_over(State.read(context.store, event.moved_from))
    tracker.follow(event, has_room)
    if context.state.session.copied_at:
        from eidos_hooks.core import forks

        forks.inherit_pause(context.store, context.state, event.transcript)
    if isinstance(event, events.Start) and event.after_compaction:
        from eidos_hooks.specs import notes

        notes.forget(context)
    if not context.in_subagent:
        memory.follow(event, context.state)


def _run_features(event: events.Event, context: Context, handlers: dict[Feature, Handler]) -> None:
    context.room = _budget(event)
    for feature, handler in handlers.items():
        if context.state.session.paused and not feature.while_paused:
            continue
        outputs = _run_feature(event, context, feature, handler)
        context.said += [FeatureOutput(feature, output) for output in outputs]
        if any(isinstance(output, Hold) for output in outputs):
            break


def _run_feature(
    event: events.Event, context: Context, feature: Feature, handler: Handler
) -> list[Output]:
    """A feature's outputs. If it fails there are none, and its changes to the state are undone."""

    def collect() -> list[Output]:
        outputs = []
        try:
            for output in handler(event, context) or ():
                check(output, event)
                if isinstance(output, Ask) and not feature.instruction:
                    raise TypeError("it yields an Ask, but its row has no instruction")
                if isinstance(output, Tell):
                    context.room -= output.size + len(fitting.GAP)
                outputs.append(output)
        except UnsavedError as error:
            # The disk has failed and not the feature, so what it has done so far stands.
            context.log(error)
            context.state.session.unsaved = str(error)
        return outputs

    context.feature = feature
    room = context.room
    outputs = context.attempt(feature.name, collect)
    if outputs is None:
        context.room = room
    return outputs or []


def _remember_measurement(event: events.Event, context: Context, outputs: list[Output]) -> None:
    told = [output.text for output in outputs if isinstance(output, (Tell, Hold))]
    current.remember(context, "\n".join(told))


def _merge(event: events.Event, context: Context, said: list[FeatureOutput]) -> list[Output]:
    """Turns each Ask, Reading and Note into what is really sent, and notes that in the state."""
    outputs = _with_one_reading([item.output for item in said], context)
    if isinstance(event, events.Stop) or any(isinstance(output, Ask) for output in outputs):
        from eidos_hooks.core import stop

        if isinstance(event, events.Stop):
            return stop.choose(event, context, said)
        # With a prompt, an instruction needs no block.
        outputs += [Tell(offer.text) for offer in stop.offers(said) if offer.accept(context)]
    if offered := [output for output in outputs if isinstance(output, Note)]:
        from eidos_hooks.specs import notes

        outputs.append(
            context.attempt("notes", lambda: notes.deliver(event, context, offered)) or Tell("")
        )
    return outputs


def _with_one_reading(outputs: list[Output], context: Context) -> list[Output]:
    """A warning begins with the reading, which then need not stand by itself too."""
    label = current.label(context)
    told = [x for x in outputs if label and isinstance(x, Tell) and x.text.startswith(label)]
    needless = [x for x in told if x.text == label] if len(told) > 1 else []
    return [output for output in outputs if output not in needless]


def _budget(event: events.Event) -> int:
    return TOOL_BUDGET if isinstance(event, events.ToolCall) else hook_output.LIMIT


def _render(event: events.Event, outputs: list[Output]) -> str:
    def joined(kind: type[Output], room: int, gap: str = fitting.GAP) -> str:
        texts = [output.text for output in outputs if isinstance(output, kind) and output.text]
        return fitting.clip(gap.join(texts), room)

    return hook_output.render(
        event,
        block=joined(Hold, _budget(event)),
        context=joined(Tell, _budget(event)),
        message=joined(Show, MESSAGE_BUDGET, "\n"),
        confirm=joined(Confirm, MESSAGE_BUDGET),
    )


def _unsaved_notice(event: events.Event, reason: str, command: str) -> list[Output]:
    """Tells the user, once a session, that the store cannot be written.

    An empty file in the temporary folder is the memory, as it fits even on a full disk.
    """
    folder = os.environ.get("TMPDIR") or os.environ.get("TEMP") or "/tmp"
    marker = os.path.join(folder, f"eidos-unsaved-{event.session}")
    try:
        os.close(os.open(marker, PRIVATE | os.O_EXCL, 0o600))
    except FileExistsError:
        return []
    except OSError:  # With no memory at all, only a session's first event can say it once.
        if not (isinstance(event, events.Start) and event.is_new_conversation):
            return []
    return [Show(text("unsaved", reason=reason, command=command))]
