"""The context, which is what a feature is given beside the event."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from eidos_hooks import T
from eidos_hooks.claude import events
from eidos_hooks.config import Config
from eidos_hooks.core.feature import READING, Feature, FeatureOutput
from eidos_hooks.core.state import State
from eidos_hooks.core.tracking import Position
from eidos_hooks.storage import seen
from eidos_hooks.storage.store import Store
from eidos_hooks.util.git import Checkouts, Location


class Context:
    """The project, the config and the state, and answers to questions on the event.

    No question changes anything. What a feature wants to remember, it writes into `state`.
    """

    def __init__(self, store: Store, event: events.Event, config: Config, state: State) -> None:
        self.store = store
        self.root = store.root
        self.event = event
        self.config = config
        self.state = state
        self.position = Position(event)
        # The dispatcher keeps these three up to date for the feature that is running.
        self.feature: Feature | None = None
        self.feature_outputs: list[FeatureOutput] = []  # The earlier features have yielded these.
        self.room = 0  # The model can be told this many more characters.
        # These three are filled on first use.
        self._checkouts: Checkouts | None = None
        self._shared: dict[type, Any] = {}
        self._told_at_starts: str | None = None

    @property
    def in_subagent(self) -> bool:
        return bool(self.position.agent)

    @property
    def is_headless(self) -> bool:
        return self.event.headless

    @property
    def is_forgotten(self) -> bool:
        """Tell whether the user has had this session forgotten, so that nothing of it is kept."""
        return seen.read(self.store, self.event.session).is_forgotten

    @property
    def has_withheld_words(self) -> bool:
        """Tell whether the model may know words that no record may have, such as a past pause's."""
        return bool(seen.read(self.store, self.event.session).withheld)

    @property
    def is_work(self) -> bool:
        """Tell whether the model is at work, and not answering one of our asides."""
        return self.position.asked is None or self.position.asked.is_work

    @property
    def answers_reading(self) -> bool:
        """Tell whether the model is answering a block that held only the reading."""
        return self.position.asked is READING

    @property
    def answers_me(self) -> bool:
        """Tell whether the model is answering the instruction of the running feature."""
        asked = self.position.asked
        return asked is not None and self.feature is not None and asked is self.feature.instruction

    def shared(self, kind: type[T]) -> T:
        """Return this event's one object of a class, by which its features share slow work."""
        if kind not in self._shared:
            self._shared[kind] = kind()
        instance: T = self._shared[kind]
        return instance

    def has_background_tasks(self, event: events.Stop) -> bool:
        """Tell whether a command or a subagent is still running in the background."""
        if event.running_tasks is not None:
            return bool(event.running_tasks)
        # Old versions list no tasks, and fire no event for one that ends during a turn.
        from eidos_hooks.claude import transcript

        started = self.state.turn.background_calls
        return bool(started and transcript.unreported(event.transcript, started))

    def still_holds(self, text: str) -> bool:
        """Tell whether the model was told this text at a start, with no compaction since."""
        if self._told_at_starts is None:
            from eidos_hooks.claude import transcript

            self._told_at_starts = transcript.start_context(self.event.transcript)
        return text in self._told_at_starts

    @property
    def checkout(self) -> str:
        """Return the project's folder, or its twin in the worktree that the model works in."""
        return self._known_checkouts().current

    def locate(self, path: str) -> Location:
        """Return where a path lies in the project, or in one of its worktrees."""
        return self._known_checkouts().locate(path)

    def _known_checkouts(self) -> Checkouts:
        if self._checkouts is None:
            self._checkouts = Checkouts(self.root, self.event.cwd)
        return self._checkouts

    def log(self, error: BaseException, source: str = "") -> None:
        """Log an error for `doctor`, under the running feature's name unless one is given."""
        if not source and self.feature:
            source = self.feature.name
        self.store.log_error(self.event.NAME, source, error)

    def attempt(self, source: str, work: Callable[[], T]) -> T | None:
        """Return the result of some work. If it fails, undo it, log the error and return None."""
        self.state.mark()
        try:
            return work()
        except (Exception, SystemExit) as error:
            self.state.undo()
            self.log(error, source)
            return None
