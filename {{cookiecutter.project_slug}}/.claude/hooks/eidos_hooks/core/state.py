"""What one session remembers between events, in the store's sessions/<id>.json.

The state has three scopes, which differ in when they are emptied. The fields below are those that
the core keeps or that several features read. A feature declares its own in a subclass:

    class Memory(Turn):
        reminders = Field(0)  # How often the model was reminded in this turn.

    Memory.of(context.state).reminders += 1
"""

from __future__ import annotations

import json
import os
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, ClassVar, Generic, TypeVar

from eidos_hooks import Json, T
from eidos_hooks.storage.store import SESSIONS, Store, lock
from eidos_hooks.util import files

AnyScope = TypeVar("AnyScope", bound="Scope")

FORMAT = 1


class Field(Generic[T]):
    """One stored value, with its type and default. `stored_as` is its key, if not its name.

    A list or a dictionary is declared as a Sequence or a Mapping, and replaced whole. Only then
    can a failed feature's changes be undone.
    """

    def __init__(self, default: T, stored_as: str = "") -> None:
        self.default = default
        self.key = stored_as

    def __set_name__(self, owner: type, name: str) -> None:
        self.key = self.key or name

    def __get__(self, fields: Fields, owner: type) -> T:
        value: T = fields.stored.get(self.key, self.default)
        return value if _is_like(value, self.default) else self.default

    def __set__(self, fields: Fields, value: T) -> None:
        json.dumps(value)  # What cannot be stored fails in the feature, and not in the saving.
        if value == self.default:
            fields.stored.pop(self.key, None)
        else:
            fields.stored[self.key] = value


def _is_like(value: object, default: object) -> bool:
    """Whether a stored value has the type of its default, which in a damaged file it may not."""
    if isinstance(default, (int, float)):
        return isinstance(value, (int, float))
    return default is None or isinstance(value, type(default))


class Fields:
    """A typed view of a stored dictionary. Keys that it does not declare are left alone."""

    def __init__(self, stored: dict[str, Json]) -> None:
        self.stored = stored

    def __init_subclass__(cls) -> None:
        """A plain value would be set, and forgotten at the event's end."""
        for name, value in vars(cls).items():
            if name.islower() and not (name.startswith("__") or hasattr(value, "__get__")):
                raise TypeError(f"{cls.__name__}.{name} is not stored. Write: Field({value!r})")

    if not TYPE_CHECKING:  # It would make the type checker accept any name.

        def __setattr__(self, name, value):
            """A misspelt name would otherwise be taken, and forgotten at the event's end."""
            if name != "stored" and not any(name in vars(x) for x in type(self).__mro__):
                raise AttributeError(f"{type(self).__name__} declares no Field `{name}`")
            super().__setattr__(name, value)


class Scope(Fields):
    NAME: ClassVar[str]  # Its key in the file.

    @classmethod
    def of(cls: type[AnyScope], state: State) -> AnyScope:
        return cls(state.scopes[cls.NAME])


class Session(Scope):
    """Lasts as long as the session."""

    NAME = "session"
    paused = Field(False)
    paused_at = Field(0.0)  # When it was last paused. Features have missed events since then.
    copied_at = Field(0.0)  # Until its transcript has told whether it is a copy of a paused one.
    was_attended = Field(False)  # The user has typed in it, whichever run goes on with it now.
    starts = Field(0)  # How often it has started, been resumed or been compacted.
    compactions = Field(0)  # How many have begun.
    compacts_by_hand = Field(False)  # The last was asked for, and so came between two turns.
    prompt_id = Field("")  # Of the newest event.
    turn_start = Field(0)  # The size of the transcript just before the running turn's prompt.
    is_over = Field(False)  # It has had its last event, and has not started again. For the bridge.
    continues = Field("")  # The id of the session that the user moved to the background as this.
    # From `clearing`, for `resume`: the transcripts of the sessions that this process has cleared,
    # by id, newest first.
    cleared: Field[Mapping[str, str]] = Field({})
    running_tasks: Field[Sequence[str]] = Field([])  # In the background, at the last Stop.
    # For `snapshot`, on what still runs in the background: the transcript's size when this process
    # took the session up; what ran at /clear, by id; and what ran when the last was cleared.
    process_began_at = Field(0)
    tasks_at_end: Field[Mapping[str, str]] = Field({})
    inherited_tasks: Field[Mapping[str, str]] = Field({})
    named_task_list = Field("")  # A terminal that resumes the session may have another.
    unsaved = Field("")  # Why a record was lost, until the user has been told.
    scheduled_prompts: Field[Sequence[int]] = Field([])  # Digests of what Claude Code will send.


class SinceCompaction(Scope):
    """Emptied by each compaction."""

    NAME = "stretch"
    checkpoint_saved_at = Field(0.0, stored_as="saved_at")
    all_work_is_saved = Field(False, stored_as="all_saved")  # No work has followed that checkpoint.

    def has_fresh_checkpoint(self, now: float, cooldown: int) -> bool:
        return self.all_work_is_saved or now - self.checkpoint_saved_at < cooldown


class Turn(Scope):
    """Emptied by each prompt that the user types."""

    NAME = "turn"
    asked = Field("")  # The name of the instruction that the model has yet to answer.
    ongoing_work = Field("")  # What goes on by itself in this turn, in a word for the user.
    work_is_over = Field(False, stored_as="over")  # That work has ended; nothing is to restart it.
    awaits_reply = Field(False, stored_as="awaiting")  # A prompt has had no Stop yet.
    queued: Field[dict[str, Json] | None] = Field(None)  # See tracking.QueuedPrompt.
    awaits_wake_up = Field(False)  # The model has scheduled a prompt, which has yet to come.
    arrived_prompts: Field[Sequence[int]] = Field([])  # Scheduled ones, since the last Stop.
    accepted_offer = Field("")  # From `fresh`, for `resume` and the bridge, which then clears.
    wake_up = Field("")  # A prompt for the bridge to send, if that move has halted the turn.
    running_agents: Field[Sequence[str]] = Field([], stored_as="agents")
    compacting_agent = Field("", stored_as="compacting")
    background_calls: Field[Sequence[str]] = Field([], stored_as="background")


class State:
    """The file, which parallel hooks share. Changes are made between `lock` and `unlock`."""

    def __init__(self, store: Store, session: str) -> None:
        self.scopes: dict[str, dict[str, Json]] = {
            scope.NAME: {} for scope in (Session, SinceCompaction, Turn)
        }
        self.session = Session.of(self)
        self.since_compaction = SinceCompaction.of(self)
        self.turn = Turn.of(self)
        self.lost_to: OSError | None = None  # Why a change could not be saved.
        self.obstacle: OSError | None = None  # Why none can be saved at present.
        self._store = store
        self.session_id = session
        self._path = store.path(SESSIONS, f"{session}.json")
        self._handle: int | None = None
        self._as_loaded = self._copy()
        self._as_marked = self._copy()

    @property
    def task_list(self) -> str:
        """The id under which Claude Code keeps the session's tasks."""
        return self.session.named_task_list or self.session_id

    @classmethod
    def read(cls, store: Store, session: str) -> State:
        """For looking only."""
        state = cls(store, session)
        state._load()
        return state

    def lock(self) -> None:
        """Takes the lock and loads the file. Without the lock, it can still be read."""
        try:
            name = self.session_id + self._store.copy.lock_suffix
            self._handle = lock(self._store.prepare(SESSIONS, name))
        except OSError as error:
            self.obstacle = error
        self._load()

    def unlock(self) -> None:
        """Saves the changes and releases the lock. Afterwards `lost_to` tells of a failure."""
        try:
            if self.scopes != self._as_loaded:
                self._save()
        except OSError as error:
            self.lost_to = error
        finally:
            if self._handle is not None:
                os.close(self._handle)
                self._handle = None

    def without_lock(self, slow_work: Callable[[], T]) -> T:
        """Lets the session's other hooks run meanwhile. The work may read the state, not change it.

        What was changed before is saved, and can no longer be undone.
        """
        if self._handle is None:
            return slow_work()
        self.unlock()
        try:
            return slow_work()
        finally:
            if self.lost_to is None:  # Otherwise the changes would be gone from memory too.
                self.lock()
            else:
                self.obstacle = self.lost_to

    def mark(self) -> None:
        """Notes the point to which `undo` goes back."""
        self._as_marked = self._copy()

    def undo(self) -> None:
        self._fill(self._as_marked)

    def _load(self) -> None:
        found = files.read_object(self._path)
        if found.get("format", FORMAT) != FORMAT:
            self.obstacle = OSError(0, "the session's state is from a newer eidos")
            found = {}
        self._fill(found)
        self._as_loaded = self._copy()
        self.mark()

    def _save(self) -> None:
        if self.obstacle:
            raise self.obstacle
        files.write(self._path, json.dumps({"format": FORMAT, **self.scopes}).encode())

    def _fill(self, source: dict[str, Json]) -> None:
        """In place, so that the views which features hold stay true."""
        for name, stored in self.scopes.items():
            stored.clear()
            if isinstance(source.get(name), dict):
                stored.update(source[name])

    def _copy(self) -> dict[str, dict[str, Json]]:
        return {name: dict(stored) for name, stored in self.scopes.items()}
