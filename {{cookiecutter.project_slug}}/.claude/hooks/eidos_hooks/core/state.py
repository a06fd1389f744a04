"""The state that a session keeps between events, in the store's sessions/<id>.json.

The state has three scopes, which differ in when they are emptied. The fields below are those that
the core keeps or that several features read. A feature declares its own in a subclass:

    class Memory(Turn):
        reminders = Field(0)  # The model was reminded this often in this turn.

    Memory.of(context.state).reminders += 1
"""

from __future__ import annotations

import json
import os
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, ClassVar, Generic, TypeVar

from eidos_hooks import Json, T
from eidos_hooks.claude.bridge import SessionKey, TurnKey
from eidos_hooks.storage.store import SESSIONS, Store, lock
from eidos_hooks.util import files

FORMAT = 1


class Field(Generic[T]):
    """One stored value, with its type and default. Its key is `stored_as`, or else its name.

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
        return value if _has_type_of(value, self.default) else self.default

    def __set__(self, fields: Fields, value: T) -> None:
        json.dumps(value)  # What cannot be stored fails in the feature, and not in the saving.
        if value == self.default:
            fields.stored.pop(self.key, None)
        else:
            fields.stored[self.key] = value


def _has_type_of(value: object, default: object) -> bool:
    """Tell whether a stored value has its default's type, which in a damaged file it may not."""
    if isinstance(default, (int, float)):
        return isinstance(value, (int, float))
    return default is None or isinstance(value, type(default))


class Fields:
    """A typed view of a stored dictionary. Keys that it does not declare are left alone."""

    def __init__(self, stored: dict[str, Json]) -> None:
        self.stored = stored

    def __init_subclass__(cls) -> None:
        """Refuse a plain class attribute, whose value would be forgotten at the event's end."""
        for name, value in vars(cls).items():
            is_constant_or_special = not name.islower() or name.startswith("__")
            is_field_or_method = hasattr(value, "__get__")
            if not is_constant_or_special and not is_field_or_method:
                raise TypeError(f"{cls.__name__}.{name} is not stored. Write: Field({value!r})")

    if not TYPE_CHECKING:  # A type checker that saw this method would accept any name.

        def __setattr__(self, name, value):
            """Refuse a misspelt name, whose value would be forgotten at the event's end."""
            is_declared = any(name in vars(owner) for owner in type(self).__mro__)
            if not is_declared and name != "stored":
                raise AttributeError(f"{type(self).__name__} declares no Field `{name}`")
            super().__setattr__(name, value)


class Scope(Fields):
    """One of the state's three parts. All subclasses of a scope view the same dictionary."""

    NAME: ClassVar[str]  # The file has the scope under this key.

    @classmethod
    def of(cls: type[AnyScope], state: State) -> AnyScope:
        return cls(state.scopes[cls.NAME])


AnyScope = TypeVar("AnyScope", bound=Scope)


class Session(Scope):
    """The scope that lasts as long as the session."""

    NAME = "session"

    paused = Field(False)
    paused_at = Field(0.0)  # The last pause began at this time. Features miss a pause's events.
    # The session may have been copied from another at this time. forks.py settles that.
    copied_at = Field(0.0)
    forked_at = Field(0.0)  # Claude Code has said that it began as a fork, at this time.
    was_attended = Field(False)  # The user has typed in it, even if a headless run has it now.
    has_replied = Field(False)  # The model has finished a reply in it.
    continues = Field("")  # The user moved the session with this id to the background as this one.

    starts = Field(0, stored_as=SessionKey.STARTS)  # A resume and a compaction count as starts.
    is_over = Field(False, stored_as=SessionKey.IS_OVER)  # It has ended, and not started again.
    compactions = Field(0)  # This many have begun.
    compacts_by_hand = Field(False)  # The user asked for the last one, so it came between turns.
    prompt_id = Field("")  # The newest event had this id.
    turn_start = Field(0)  # The transcript had this size just before the running turn's prompt.
    idle_at = Field(0)  # The transcript had this size when an event last found no turn running.
    # These are digests of the prompts that the model has scheduled.
    scheduled_prompts: Field[Sequence[int]] = Field([])
    # The variable named this task list. A terminal that resumes the session may name another.
    named_task_list = Field("")
    unsaved = Field("")  # A record was lost for this reason, and the user has yet to be told.

    # `clearing` writes this for `resume`. It has the transcript's path of each session that this
    # process has cleared, by the session's id, the newest first.
    cleared: Field[Mapping[str, str]] = Field({})

    # These are the ids of the background tasks that were running at the last Stop.
    running_tasks: Field[Sequence[str]] = Field([])
    # A snapshot tells from the next three which background tasks are still running.
    process_began_at = Field(0)  # The transcript had this size when this process took it up.
    tasks_at_end: Field[Mapping[str, str]] = Field({})  # These ran when this session was cleared.
    inherited_tasks: Field[Mapping[str, str]] = Field({})  # These ran when the one before was.


class SinceCompaction(Scope):
    """The scope that each compaction empties."""

    NAME = "stretch"

    checkpoint_saved_at = Field(0.0, stored_as="saved_at")
    all_work_is_saved = Field(False, stored_as="all_saved")  # No work has followed that checkpoint.

    def has_fresh_checkpoint(self, now: float, cooldown: int) -> bool:
        """Tell whether a checkpoint covers all the work, or is under `cooldown` seconds old."""
        return self.all_work_is_saved or now - self.checkpoint_saved_at < cooldown


class Turn(Scope):
    """The scope that is emptied by each prompt that the user types."""

    NAME = "turn"

    asked = Field("")  # The model has yet to answer the instruction with this name.
    awaits_reply = Field(False, stored_as="awaiting")  # A prompt has had no Stop yet.
    queued: Field[dict[str, Json] | None] = Field(None)  # This is a `tracking.QueuedPrompt`.

    # `loop` writes these two, for `commands` and `open_tasks`.
    ongoing_work = Field("")  # This word tells the user what goes on by itself in this turn.
    work_is_over = Field(False, stored_as="over")  # That work has ended, and must not restart.

    awaits_wake_up = Field(False)  # The model has scheduled a prompt, which has yet to come.
    # These are digests of the scheduled prompts that have come since the last Stop.
    arrived_prompts: Field[Sequence[int]] = Field([])

    # `fresh` copies the bridge's offer to clear into this, for the bridge and for `resume`.
    accepted_clear_offer = Field("", stored_as=TurnKey.ACCEPTED_CLEAR_OFFER)
    # The bridge sends this prompt, since the move to the background has halted the turn.
    wake_up_prompt = Field("", stored_as=TurnKey.WAKE_UP_PROMPT)

    # These ids make up for what old versions leave out of their events.
    running_agents: Field[Sequence[str]] = Field([], stored_as="agents")
    compacting_agent = Field("", stored_as="compacting")
    background_calls: Field[Sequence[str]] = Field([], stored_as="background")


class State:
    """A session's state file, which parallel hooks share. Change it between `lock` and `unlock`."""

    def __init__(self, store: Store, session: str) -> None:
        self.scopes: dict[str, dict[str, Json]] = {
            scope.NAME: {} for scope in (Session, SinceCompaction, Turn)
        }
        self.session = Session.of(self)
        self.since_compaction = SinceCompaction.of(self)
        self.turn = Turn.of(self)
        self.save_error: OSError | None = None  # This error has kept a change from being saved.
        self.obstacle: OSError | None = None  # This error would keep any change from being saved.
        self.session_id = session
        self._store = store
        # The bridge's store.js has the same path.
        self._path = store.path(SESSIONS, f"{session}.json")
        self._lock_handle: int | None = None
        self._as_loaded = self._copy()
        self._as_marked = self._copy()

    @property
    def task_list(self) -> str:
        """Return the id under which Claude Code keeps the session's tasks."""
        return self.session.named_task_list or self.session_id

    @classmethod
    def read(cls, store: Store, session: str) -> State:
        """Load a session's state without its lock. Changes to the result are never saved."""
        state = cls(store, session)
        state._load()
        return state

    def lock(self) -> None:
        """Take the lock and load the file. If the lock cannot be had, `obstacle` says why."""
        try:
            name = self.session_id + self._store.copy.lock_suffix
            self._lock_handle = lock(self._store.prepare(SESSIONS, name))
        except OSError as error:
            self.obstacle = error
        self._load()

    def unlock(self) -> None:
        """Save the changes and release the lock. If the saving fails, `save_error` says why."""
        try:
            if self.scopes != self._as_loaded:
                self._save()
        except OSError as error:
            self.save_error = error
        finally:
            if self._lock_handle is not None:
                os.close(self._lock_handle)
                self._lock_handle = None

    def without_lock(self, slow_work: Callable[[], T]) -> T:
        """Return the result of slow work, during which the session's other hooks can run.

        The work may read the state, but not change it. What was changed before is saved, and can
        no longer be undone.
        """
        if self._lock_handle is None:
            return slow_work()
        self.unlock()
        try:
            return slow_work()
        finally:
            if self.save_error is None:  # Loading would drop the changes that were not saved.
                self.lock()
            else:
                self.obstacle = self.save_error

    def mark(self) -> None:
        """Note the point to which `undo` goes back."""
        self._as_marked = self._copy()

    def undo(self) -> None:
        """Drop the changes since the last `mark`, or since the file was loaded."""
        self._fill(self._as_marked)

    def _load(self) -> None:
        content = files.read_object(self._path)
        if content.get("format", FORMAT) != FORMAT:
            self.obstacle = OSError(0, "the session's state is from a newer eidos")
            content = {}
        self._fill(content)
        self._as_loaded = self._copy()
        self.mark()

    def _save(self) -> None:
        if self.obstacle:
            raise self.obstacle
        content = {"format": FORMAT, **self.scopes}
        files.write(self._path, json.dumps(content).encode())

    def _fill(self, source: dict[str, Json]) -> None:
        """Replace the scopes' contents in place, so that the views of features stay valid."""
        for name, stored in self.scopes.items():
            stored.clear()
            if isinstance(source.get(name), dict):
                stored.update(source[name])

    def _copy(self) -> dict[str, dict[str, Json]]:
        return {name: dict(stored) for name, stored in self.scopes.items()}
