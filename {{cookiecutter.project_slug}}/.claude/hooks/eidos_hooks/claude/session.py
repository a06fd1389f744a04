"""One event in its session: what a feature is given to look at."""

from __future__ import annotations

import os

from eidos_hooks import Json
from eidos_hooks.claude.events import Event
from eidos_hooks.config import Config
from eidos_hooks.core.state import State
from eidos_hooks.project import files
from eidos_hooks.say import Say

TYPE_CHECKING = False
if TYPE_CHECKING:
    from eidos_hooks.claude.window import Reading


class Hook:
    def __init__(self, root: str, event: Event, config: Config, state: State) -> None:
        self.root, self.event, self.config, self.state = root, event, config, state
        self.said: list[Say] = []  # By the features that ran before.
        self.room = 0  # Characters left in the reply.
        self.last_turn: dict[str, Json] = {}  # The turn that this prompt ends.
        self.answering = ""  # What the last block asked for, if this Stop is its answer.
        self.overtaken = False  # At Stop: the user's next prompt is already waiting.
        self._tops: list[str] = []
        self._measured: list[Reading | None] = []

    def follow(self) -> None:
        """Keeps track of what later events will not say."""
        event, state = self.event, self.state
        if event.kind == "compact" or event.compacted:
            self._find_compacting_agent()
        if event.compacted:
            state.session.get("sent", {}).pop(event.agent, None)
        if event.kind == "agent_start":
            state.turn.setdefault("agents", []).append(event.agent)
        elif event.kind in ("agent_stop", "failure"):
            state.turn["agents"] = [x for x in state.turn.get("agents", []) if x != event.agent]
        if event.agent:
            return
        if event.kind == "start":
            self._start()
        if event.size:
            state.session["model"], state.session["size"] = event.model, event.size
        self._follow_turn()

    def _follow_turn(self) -> None:
        event, state = self.event, self.state
        if event.typed:
            self.last_turn, state.turn = state.turn, {}
            # A prompt typed during a turn is announced at once, under that turn's id. It reaches
            # the model after the next tool call, or else after that turn's Stop.
            if event.prompt_id and event.prompt_id == state.session.get("prompt_id"):
                owed = self.last_turn.get("queued", {}).get("owed") or self.last_turn.get("asked")
                state.turn["queued"] = {"behind": event.prompt_id, "owed": owed or ""}
        turn = state.turn
        if event.prompt_id:
            state.session["prompt_id"] = event.prompt_id
        if event.kind == "prompt":
            turn["awaiting"] = True
        elif event.kind == "results":
            turn.pop("queued", None)
            if "loop" in turn and turn.get("asked") == "reading":
                del turn["asked"]  # The model has gone back to work instead.
            if started := [call.id for call in event.calls if call.in_background]:
                turn["background"] = turn.get("background", []) + started
        elif event.kind == "stop":
            queued = turn.pop("queued", {})
            self.overtaken = queued.get("behind") == event.prompt_id
            asked = queued["owed"] if self.overtaken else turn.pop("asked", "")
            self.answering = asked if event.continued or asked == "checkpoint" else ""

    def _start(self) -> None:
        from eidos_hooks.claude import meter

        event, session = self.event, self.state.session
        session["starts"] = session.get("starts", 0) + 1
        changed = event.model and event.model != session.get("model", event.model)
        if event.compacted or changed:  # Neither shows in the transcript yet.
            session["stale"] = meter.newest_id(event.transcript)
            session.pop("given", None)
        if event.compacted:
            self.state.stretch = {}
        elif event.model:
            session["model"] = event.model
            if changed:
                session.pop("size", None)

    def _find_compacting_agent(self) -> None:
        """Old versions do not say whose compaction it is. With room left, it is not ours."""
        from eidos_hooks.claude import meter

        event, turn = self.event, self.state.turn
        if event.compacted:
            event.agent = turn.pop("compacting", "") or event.agent
        elif turn.get("agents") and not (
            event.agent or event.manual or "size" in self.state.session
        ):
            reading = meter.measure(self.root, event, self.config, self.state)
            if reading and not reading.reached(100):
                turn["compacting"] = event.agent = turn["agents"][-1]

    def reading(self, *, wait: bool = False) -> Reading | None:
        """How full the main conversation is, if that may be known and can be."""
        if self.event.agent or not self.config.context_tracking:
            return None
        if wait or not self._measured:
            from eidos_hooks.claude import meter

            self._measured = [None]  # A failure costs one feature its turn, not each of them.
            self._measured = [meter.measure(self.root, self.event, self.config, self.state, wait)]
        return self._measured[0]

    @property
    def worked(self) -> bool:
        """At Stop: whether the reply is work, and not the answer to one of our asides."""
        return self.answering not in ("reading", "checkpoint", "nudge")

    @property
    def busy(self) -> bool:
        """At Stop: whether background tasks are running."""
        if self.event.background is not None:
            return bool(self.event.background)
        from eidos_hooks.claude import transcript

        # On old versions, a notification that arrives during a turn fires no event.
        running = self.state.turn.get("background")
        if running:
            running[:] = transcript.unreported(self.event.transcript, running)
        return bool(running)

    def locate(self, path: str) -> tuple[str, str]:
        """The checkout that holds a path, and the path within it. Outside: "" and "../<path>"."""
        path = os.path.normpath(os.path.join(self.event.cwd or self.root, path))
        for top in self._checkouts():
            if os.path.normcase(path + os.sep).startswith(os.path.normcase(top + os.sep)):
                return top, path[len(top) + 1 :].replace(os.sep, "/")
        return "", "../" + path.replace(os.sep, "/").lstrip("/")

    def _checkouts(self) -> list[str]:
        """In a worktree, cwd moves while the project's folder stays."""
        if not self._tops:
            self._tops = [self.root, os.path.realpath(self.root)]
            folder = self.event.cwd
            while folder not in self._tops and folder != os.path.dirname(folder):
                if _is_worktree(folder, self.root):
                    self._tops.insert(0, folder)
                else:
                    folder = os.path.dirname(folder)
        return self._tops


def _repository(folder: str) -> str:
    """The .git folder that a worktree belongs to, or that an ordinary checkout has."""
    marker = os.path.join(folder, ".git")
    target = files.read_text(marker).partition(":")[2].strip() if os.path.isfile(marker) else ".git"
    return os.path.realpath(os.path.join(folder, target.partition("/worktrees/")[0]))


def _is_worktree(folder: str, root: str) -> bool:
    return os.path.isfile(f"{folder}/.git") and _repository(folder) == _repository(root)
