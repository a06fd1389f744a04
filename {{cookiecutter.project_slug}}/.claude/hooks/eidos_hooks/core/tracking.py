"""Follows the conversation from event to event, and keeps what later events will not say.

An event does not tell whether the user typed its prompt, or which of our requests a reply answers.
The `Tracker` works that out from the earlier events, and gives it to features as a `Position`.
"""

from __future__ import annotations

import os
import time
from collections.abc import Callable, Iterable, Mapping

from eidos_hooks.claude import bridge, events, voices
from eidos_hooks.core.feature import Instruction
from eidos_hooks.core.state import Field, Fields, State, Turn
from eidos_hooks.storage import digests
from eidos_hooks.util import fitting

MOST_SCHEDULED_PROMPTS = 100
WAKE_UP = "The session has moved to the background. Go on with what the Stop hook asked."


class Position:
    """Where an event stands in the conversation. The tracker fills it in before features run."""

    def __init__(self, event: events.Event) -> None:
        # This is the id of the subagent whose event it is, also where an old version does not say.
        self.agent = event.agent
        # The model is answering this instruction, or at Stop has just answered it.
        self.asked: Instruction | None = None
        # At a prompt, this says that it waits behind a running turn. At a later event, it says
        # that such a prompt is waiting.
        self.prompt_is_queued = False

        # These three are set at a prompt.
        self.user_typed = False
        self.is_wake_up = False  # The prompt is the scheduled one that the model was waiting for.
        self.last_turn = Turn({})  # This is the state of the turn that the user's prompt has ended.

        # At Stop, this says that a reply has come since the last Stop, even one with the same text.
        self.has_new_reply = False


class QueuedPrompt(Fields):
    """A prompt that was typed during a turn, and has not reached the model yet.

    Its event comes at once, with the id of the running turn. The model gets the prompt after the
    next tool call, or else after that turn's Stop.
    """

    running_turn_id = Field("", stored_as="behind")
    running_turn_answers = Field("", stored_as="owed")  # This is the name of an instruction.


class Tracker:
    """Updates the state and the position with one event. `instructions` are keyed by name."""

    def __init__(
        self, state: State, position: Position, instructions: Mapping[str, Instruction]
    ) -> None:
        self.session = state.session
        self.since_compaction = state.since_compaction
        self.turn = state.turn
        self.position = position
        self.instructions = instructions

    def follow(self, event: events.Event, may_be_subagents_compaction: Callable[[], bool]) -> None:
        """Take in an event. The callback is asked about a compaction that names no agent."""
        # A session without state that does not begin empty may be a copy. Its first event need
        # not be a start, since old versions start a fork under its parent's id.
        begins_empty = isinstance(event, events.Start) and event.is_new_conversation
        if not self.session.stored and not begins_empty:
            self.session.copied_at = time.time()
        if isinstance(event, events.Start) and event.is_fork:
            self.session.forked_at = time.time()
        self._follow_agents(event, may_be_subagents_compaction)
        if self.position.agent:
            return
        self.session.named_task_list = event.named_task_list
        if isinstance(event, events.Start):
            self._follow_start(event)
        elif isinstance(event, events.Prompt):
            self._follow_prompt(event)
        elif isinstance(event, events.ToolResults):
            self._follow_results(event)
        elif isinstance(event, events.Stop):
            self._follow_stop(event)
        elif isinstance(event, events.End):
            self.session.is_over = True
            if event.is_clear:
                self._note_idle(event)
        elif isinstance(event, events.Compact):
            self.session.compactions += 1
            self.session.compacts_by_hand = event.is_manual
            if event.is_manual:
                self._note_idle(event)
        # An expansion can come before its own prompt, which would then look queued.
        if event.prompt_id and not isinstance(event, events.Expansion):
            self.session.prompt_id = event.prompt_id

    def take_over(self, parent: State) -> None:
        """Go on from the session that the user has moved to the background as this one."""
        self.session.continues = parent.session_id
        self.session.was_attended = parent.session.was_attended
        self.session.paused = parent.session.paused
        self.session.paused_at = parent.session.paused_at
        self.session.scheduled_prompts = parent.session.scheduled_prompts
        self.since_compaction.stored.update(parent.since_compaction.stored)
        self.turn.stored.update(parent.turn.stored)
        # The move halts a turn that a Stop has sent on, so the bridge is to start it again.
        self.turn.wake_up_prompt = WAKE_UP if self.turn.asked else ""
        self._note_scheduled([self.turn.wake_up_prompt])

    def _follow_agents(
        self, event: events.Event, may_be_subagents_compaction: Callable[[], bool]
    ) -> None:
        """Keep the list of running subagents, by which a compaction is put down to one of them."""
        running = self.turn.running_agents
        if isinstance(event, events.AgentStart):
            self.turn.running_agents = [*running, event.agent]
        elif isinstance(event, (events.AgentStop, events.Failure)):
            self.turn.running_agents = [agent for agent in running if agent != event.agent]
        elif isinstance(event, events.Compact):
            self.turn.compacting_agent = ""
            owner_is_unclear = running and not event.agent and not event.is_manual
            if owner_is_unclear and may_be_subagents_compaction():
                self.position.agent = running[-1]
                self.turn.compacting_agent = running[-1]
        elif isinstance(event, (events.Start, events.StartPart)) and event.after_compaction:
            self.position.agent = self.turn.compacting_agent or event.agent

    def _follow_start(self, event: events.Start) -> None:
        self.session.starts += 1
        self.session.is_over = False
        self.turn.accepted_clear_offer = ""
        if event.after_compaction:
            self.since_compaction.stored.clear()

    def _follow_prompt(self, event: events.Prompt) -> None:
        """Begin a new turn if the user typed the prompt. Any other prompt continues the turn."""
        if self._is_scheduled(event):
            self.position.is_wake_up = self.turn.awaits_wake_up
            self.turn.awaits_wake_up = False
            arrived = digests.of_text(event.text, self.session.scheduled_prompts)
            self.turn.arrived_prompts = [*self.turn.arrived_prompts, *arrived]
        elif not event.is_from_another and not bridge.is_from_other_plugin(event):
            self._begin_turn(event)
        self.turn.awaits_reply = True
        self.position.prompt_is_queued = self.turn.queued is not None
        if not self.position.prompt_is_queued and os.path.isfile(event.transcript):
            self.session.turn_start = os.path.getsize(event.transcript)
            self._note_idle(event)

    def _note_idle(self, event: events.Event) -> None:
        """Note that no turn is running, so that a prompt which has no answer was withdrawn."""
        if os.path.isfile(event.transcript):
            self.session.idle_at = os.path.getsize(event.transcript)

    def _is_scheduled(self, event: events.Prompt) -> bool:
        """Tell whether a prompt is one that the model has scheduled, although it looks typed."""
        scheduled = self.session.scheduled_prompts
        if event.is_timers_text and scheduled:
            return True  # What was scheduled is only a placeholder for Claude Code's own text.
        return bool(digests.of_text(event.text, scheduled))

    def _begin_turn(self, event: events.Prompt) -> None:
        last_turn = Turn(dict(self.turn.stored))
        self.turn.stored.clear()
        self.position.user_typed = True
        self.position.last_turn = last_turn
        if not event.headless:
            self.session.was_attended = True
        has_running_turns_id = event.prompt_id and event.prompt_id == self.session.prompt_id
        if has_running_turns_id:
            earlier_queued = QueuedPrompt(last_turn.queued or {})
            queued = QueuedPrompt({})
            queued.running_turn_id = event.prompt_id
            queued.running_turn_answers = earlier_queued.running_turn_answers or last_turn.asked
            self.turn.queued = queued.stored

    def _follow_results(self, event: events.ToolResults) -> None:
        self.position.prompt_is_queued = self.turn.queued is not None
        self.turn.queued = None  # The model gets a queued prompt with these results.
        self.position.asked = self.instructions.get(self.turn.asked)
        started = [call.id for call in event.calls if call.in_background]
        self.turn.background_calls = [*self.turn.background_calls, *started]
        self._note_scheduled(call.scheduled_prompt() for call in event.calls)
        if any(call.schedules_wake_up() for call in event.calls):
            self.turn.awaits_wake_up = True

    def _follow_stop(self, event: events.Stop) -> None:
        queued = QueuedPrompt(self.turn.queued or {})
        self.turn.queued = None
        if queued.running_turn_id and queued.running_turn_id == event.prompt_id:
            # This Stop ends the earlier turn, and the state already belongs to the queued prompt.
            self.position.prompt_is_queued = True
            asked = self.instructions.get(queued.running_turn_answers)
        else:
            asked = self.instructions.get(self.turn.asked)
            self.turn.asked = ""
        # An instruction that Escape has cut short is not what a later reply answers.
        if asked and (event.follows_block or asked.by_command):
            self.position.asked = asked
        self.position.has_new_reply = self.turn.awaits_reply or event.follows_block
        self.session.has_replied = True
        self.turn.awaits_reply = False
        self.turn.wake_up_prompt = ""
        self.session.running_tasks = list(event.running_tasks or ())
        if event.lists_schedule:
            self._follow_schedule(event.scheduled_prompts)
        self.turn.arrived_prompts = []

    def _follow_schedule(self, still_scheduled: list[str]) -> None:
        """Forget the prompts that have come for good, so that the user may type those words."""
        arrived = self.turn.arrived_prompts
        known = self.session.scheduled_prompts
        self.session.scheduled_prompts = [digest for digest in known if digest not in arrived]
        self._note_scheduled(still_scheduled)
        if not still_scheduled:
            self.turn.awaits_wake_up = False  # The model has called it off.

    def _note_scheduled(self, prompts: Iterable[str]) -> None:
        """Remember prompts that will be sent later, so that they are not taken for the user's."""
        added = [fitting.digest(voices.words(prompt)) for prompt in prompts if prompt.strip()]
        without_repeats = list(dict.fromkeys([*self.session.scheduled_prompts, *added]))
        self.session.scheduled_prompts = without_repeats[-MOST_SCHEDULED_PROMPTS:]
