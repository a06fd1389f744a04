"""Tells the main agent of a subagent that returned nothing, failed, or has gone silent."""

from __future__ import annotations

import time
from collections.abc import Mapping

from eidos_hooks import Json
from eidos_hooks.claude import events
from eidos_hooks.core import outputs
from eidos_hooks.core.context import Context
from eidos_hooks.core.outputs import Outputs, Tell
from eidos_hooks.core.state import Field, Fields, Session

LONGEST_SILENCE = 120  # A subagent is reported after this many seconds without an event.
TIME_BETWEEN_REPORTS = 300  # The same subagent is not reported again for this many seconds.
MOST_REPORTS = 3  # An interrupted subagent sends no last event, so it is forgotten after these.
FAILED = "ended in an error"


class Agent(Fields):
    """A subagent that is being watched, as it is stored."""

    name = Field("")
    heard_at = Field(0.0, stored_as="at")  # Its last event came at this time.
    runs_tool = Field(False, stored_as="busy")  # A slow tool does not count as silence.
    has_ended = Field(False, stored_as="ended")
    trouble = Field("")  # This has yet to be reported.
    reported_at = Field(0.0, stored_as="told")
    reports = Field(0)


class Memory(Session):
    watched: Field[Mapping[str, dict[str, Json]]] = Field({})

    def agents(self) -> dict[str, Agent]:
        """Return copies of the subagents by id, whose changes count once they are given to `keep`.

        A pause hides events, so those that were last heard before one are left out.
        """
        agents = {agent_id: Agent(dict(stored)) for agent_id, stored in self.watched.items()}
        return {
            agent_id: agent for agent_id, agent in agents.items() if agent.heard_at > self.paused_at
        }

    def keep(self, agents: dict[str, Agent]) -> None:
        self.watched = {agent_id: agent.stored for agent_id, agent in agents.items()}


def on_agent_start(event: events.AgentStart, context: Context) -> None:
    _note_event(event, context, trouble="")


def on_agent_stop(event: events.AgentStop, context: Context) -> None:
    trouble = "" if event.reply.strip() else "returned nothing"
    _note_event(event, context, has_ended=True, trouble=trouble)


def on_failure(event: events.Failure, context: Context) -> None:
    _note_event(event, context, has_ended=True, trouble=FAILED)


def on_stop(event: events.Stop, context: Context) -> None:
    """Count a subagent as ended if Claude Code no longer lists it as running."""
    if event.running_tasks is None:
        return
    memory = Memory.of(context.state)
    agents = memory.agents()
    for agent_id, agent in agents.items():
        if agent_id not in event.running_tasks:
            agent.has_ended = True
    memory.keep(agents)


def on_prompt(event: events.Prompt, context: Context) -> Outputs:
    """Take in a notification that a subagent has ended, and report any trouble."""
    memory = Memory.of(context.state)
    agents = memory.agents()
    for agent_id, agent in agents.items():
        if event.reports_end(agent_id):
            agent.has_ended = True
        if event.reports_failure(agent_id) and not agent.trouble:
            agent.trouble = FAILED
    memory.keep(agents)
    yield from _note_or_report(event, context)


def on_tool(event: events.ToolCall, context: Context) -> Outputs:
    yield from _note_or_report(event, context)


def on_results(event: events.ToolResults, context: Context) -> Outputs:
    yield from _note_or_report(event, context)


def _note_or_report(event: events.Event, context: Context) -> Outputs:
    """Note a subagent's event as a sign of life. At the main agent's, report on the subagents."""
    if context.in_subagent:
        _note_event(event, context)
    else:
        yield from _report(Memory.of(context.state))


def _note_event(
    event: events.Event, context: Context, *, has_ended: bool = False, trouble: str | None = None
) -> None:
    """Note an event of a subagent's. Without `trouble`, any earlier trouble stays."""
    if not (event.agent and event.agent_type):
        return
    memory = Memory.of(context.state)
    agents = memory.agents()
    if event.agent not in agents and not isinstance(event, events.AgentStart):
        return  # The agent is one of Claude Code's own, such as that for prompt suggestions.
    agent = agents.setdefault(event.agent, Agent({}))
    agent.name = event.agent_type
    agent.heard_at = time.time()
    agent.runs_tool = isinstance(event, events.ToolCall)
    agent.has_ended = has_ended
    if trouble is not None:
        agent.trouble = trouble
    memory.keep(agents)


def _report(memory: Memory) -> Outputs:
    """Tell of each subagent that is in trouble, and forget those that are done with."""
    now = time.time()
    agents = memory.agents()
    for agent_id, agent in list(agents.items()):
        trouble = agent.trouble or _describe_silence(agent, now)
        agent.trouble = ""
        if now - agent.reported_at < TIME_BETWEEN_REPORTS:
            continue
        if trouble:
            agent.reported_at = now
            agent.reports += 1
            yield Tell(outputs.text("subagent", name=agent.name, id=agent_id, trouble=trouble))
        # A subagent that was just reported stays, so that the same end is not reported twice.
        is_done_with = agent.has_ended and not trouble
        if is_done_with or agent.reports >= MOST_REPORTS:
            del agents[agent_id]
    memory.keep(agents)


def _describe_silence(agent: Agent, now: float) -> str:
    """Say for how long a subagent has been silent, or return "" if that is no trouble."""
    seconds = now - agent.heard_at
    if agent.runs_tool or agent.has_ended or seconds < LONGEST_SILENCE:
        return ""
    return f"has been silent for {seconds:.0f} seconds"
