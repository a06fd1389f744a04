"""Follows the conversation from event to event, keeping what later events will not say."""

from __future__ import annotations

import os
import time
from collections.abc import Callable, Iterable, Mapping

from eidos_hooks.claude import events, voices
from eidos_hooks.core.feature import Instruction
from eidos_hooks.core.state import Field, Fields, State, Turn
from eidos_hooks.util import fitting

MOST_SCHEDULED = 100
WAKE_UP = "The session has moved to the background. Go on with what the Stop hook asked."


class Position:
    """Where an event stands in the conversation. Filled in before any feature runs."""

    def __init__(self, event: events.Event) -> None:
        self.agent = event.agent  # Whose event it is, also where an old version does not say.
        self.asked: Instruction | None = None  # What the model is answering, or at Stop has.
        # At a prompt:
        self.user_typed = False
        self.is_wake_up = False  # It is the one that the model has been waiting for.
        self.last_turn = Turn({})  # The turn that the user's prompt has ended.
        # At a prompt, that it waits behind a running turn. Later, that one is waiting.
        self.prompt_is_queued = False
        # At Stop: whether a reply has come since the last Stop, even one with the same text.
        self.has_new_reply = False


class QueuedPrompt(Fields):
    """A prompt typed during a turn is announced at once, under that turn's id.

    It reaches the model after the next tool call, or else after that turn's Stop.
    """

    behind = Field("")  # The id of the running turn.
    owed = Field("")  # The instruction that the running turn is answering.


class Tracker:
    def __init__(
        self, state: State, position: Position, instructions: Mapping[str, Instruction]
    ) -> None:
        self.session = state.session
        self.since_compaction = state.since_compaction
        self.turn = state.turn
        self.position = position
        self.instructions = instructions

    def follow(self, event: events.Event, has_room: Callable[[], bool]) -> None:
        """`has_room` tells whether the main conversation is known to need no compaction yet."""
        is_new = isinstance(event, events.Start) and event.is_new_conversation
        if not (is_new or self.session.stored):  # Old versions start a fork under its parent's id.
            self.session.copied_at = time.time()
        self._follow_agents(event, has_room)
        if self.position.agent:
            return
        self.session.named_task_list = event.named_task_list
        if isinstance(event, events.Start):
            self._start(event)
        elif isinstance(event, events.Prompt):
            self._prompt(event)
        elif isinstance(event, events.ToolResults):
            self._results(event)
        elif isinstance(event, events.Stop):
            self._stop(event)
        elif isinstance(event, events.End):
            self.session.is_over = True
        elif isinstance(event, events.Compact):
            self.session.compactions += 1
            self.session.compacts_by_hand = event.is_manual
        if event.prompt_id and not isinstance(event, events.Expansion):  # It can come first.
            self.session.prompt_id = event.prompt_id

    def take_over(self, parent: State) -> None:
        """The user has moved that session to the background, where it goes on as this one."""
        self.session.continues = parent.session_id
        self.session.was_attended = parent.session.was_attended
        self.session.paused = parent.session.paused
        self.session.paused_at = parent.session.paused_at
        self.session.scheduled_prompts = parent.session.scheduled_prompts
        self.since_compaction.stored.update(parent.since_compaction.stored)
        self.turn.stored.update(parent.turn.stored)
        self.turn.wake_up = WAKE_UP if self.turn.asked else ""
        self._note_scheduled([self.turn.wake_up])

    def _follow_agents(self, event: events.Event, has_room: Callable[[], bool]) -> None:
        running = self.turn.running_agents
        if isinstance(event, events.AgentStart):
            self.turn.running_agents = [*running, event.agent]
        elif isinstance(event, (events.AgentStop, events.Failure)):
            self.turn.running_agents = [agent for agent in running if agent != event.agent]
        elif isinstance(event, events.Compact):
            self.turn.compacting_agent = ""
            # Old versions do not say whose compaction it is. With room left, it is a subagent's.
            if running and not event.agent and not event.is_manual and has_room():
                self.position.agent = running[-1]
                self.turn.compacting_agent = running[-1]
        elif isinstance(event, (events.Start, events.StartPart)) and event.after_compaction:
            self.position.agent = self.turn.compacting_agent or event.agent

    def _start(self, event: events.Start) -> None:
        self.session.starts += 1
        self.session.is_over = False
        self.turn.accepted_offer = ""
        if event.after_compaction:
            self.since_compaction.stored.clear()

    def _prompt(self, event: events.Prompt) -> None:
        digest = fitting.digest(event.text)
        is_scheduled = digest in self.session.scheduled_prompts
        is_scheduled |= event.is_timers_text and bool(self.session.scheduled_prompts)
        if not event.is_from_another and not is_scheduled:
            self._begin_turn(event)
        elif is_scheduled:
            self.position.is_wake_up = self.turn.awaits_wake_up
            self.turn.awaits_wake_up = False
            self.turn.arrived_prompts = [*self.turn.arrived_prompts, digest]
        self.turn.awaits_reply = True
        self.position.prompt_is_queued = self.turn.queued is not None
        if not self.position.prompt_is_queued and os.path.isfile(event.transcript):
            self.session.turn_start = os.path.getsize(event.transcript)

    def _begin_turn(self, event: events.Prompt) -> None:
        last_turn = Turn(dict(self.turn.stored))
        self.turn.stored.clear()
        self.position.user_typed = True
        self.position.last_turn = last_turn
        self.session.was_attended |= not event.headless
        if event.prompt_id and event.prompt_id == self.session.prompt_id:
            queued = QueuedPrompt({})
            queued.behind = event.prompt_id
            queued.owed = QueuedPrompt(last_turn.queued or {}).owed or last_turn.asked
            self.turn.queued = queued.stored

    def _results(self, event: events.ToolResults) -> None:
        self.position.prompt_is_queued = self.turn.queued is not None
        self.turn.queued = None
        started = [call.id for call in event.calls if call.in_background]
        self.turn.background_calls = [*self.turn.background_calls, *started]
        self._note_scheduled(call.scheduled_prompt() for call in event.calls)
        self.turn.awaits_wake_up |= any(call.schedules_wake_up() for call in event.calls)
        self.position.asked = self.instructions.get(self.turn.asked)

    def _stop(self, event: events.Stop) -> None:
        queued = QueuedPrompt(self.turn.queued or {})
        self.turn.queued = None
        if queued.behind and queued.behind == event.prompt_id:
            # This Stop ends the earlier turn, and the state already belongs to the queued prompt.
            self.position.prompt_is_queued = True
            asked = self.instructions.get(queued.owed)
        else:
            asked = self.instructions.get(self.turn.asked)
            self.turn.asked = ""
        if asked and (event.follows_block or asked.by_command):
            self.position.asked = asked
        self.position.has_new_reply = self.turn.awaits_reply or event.follows_block
        self.turn.awaits_reply = False
        self.turn.wake_up = ""
        self.session.running_tasks = list(event.running_tasks or ())
        if event.lists_schedule:
            self._follow_schedule(event.scheduled_prompts)
        self.turn.arrived_prompts = []

    def _follow_schedule(self, prompts: list[str]) -> None:
        """The words of a prompt that has come, and will not come again, are free for the user."""
        known = self.session.scheduled_prompts
        self.session.scheduled_prompts = [x for x in known if x not in self.turn.arrived_prompts]
        self._note_scheduled(prompts)
        self.turn.awaits_wake_up &= bool(prompts)  # Or else the model has called it off.

    def _note_scheduled(self, prompts: Iterable[str]) -> None:
        """When a scheduled prompt is sent it looks typed, so it has to be known beforehand."""
        new = [fitting.digest(voices.words(prompt)) for prompt in prompts if prompt.strip()]
        known = list(dict.fromkeys([*self.session.scheduled_prompts, *new]))
        self.session.scheduled_prompts = known[-MOST_SCHEDULED:]
