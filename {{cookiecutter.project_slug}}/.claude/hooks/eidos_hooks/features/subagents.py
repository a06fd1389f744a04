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

SILENCE = 120  # Seconds without an event, after which a subagent is reported.
REST = 300  # Seconds before the same one is reported again.
REPORTS = 3  # An interrupted subagent sends no last event, so it has to be forgotten.
FAILED = "ended in an error"


class Agent(Fields):
    name = Field("")
    heard_at = Field(0.0, stored_as="at")  # The time of its last event.
    runs_tool = Field(False, stored_as="busy")
    has_ended = Field(False, stored_as="ended")
    trouble = Field("")  # What has yet to be reported.
    reported_at = Field(0.0, stored_as="told")
    reports = Field(0)


class Memory(Session):
    watched: Field[Mapping[str, dict[str, Json]]] = Field({})

    def agents(self) -> dict[str, Agent]:
        """Copies, by id. A pause hides events, so those last heard before one are left out."""
        agents = {agent_id: Agent(dict(stored)) for agent_id, stored in self.watched.items()}
        return {key: agent for key, agent in agents.items() if agent.heard_at > self.paused_at}

    def keep(self, agents: dict[str, Agent]) -> None:
        self.watched = {agent_id: agent.stored for agent_id, agent in agents.items()}


def on_agent_start(event: events.AgentStart, context: Context) -> None:
    _hear(event, context, trouble="")


def on_agent_stop(event: events.AgentStop, context: Context) -> None:
    trouble = "" if event.reply.strip() else "returned nothing"
    _hear(event, context, has_ended=True, trouble=trouble)


def on_failure(event: events.Failure, context: Context) -> None:
    _hear(event, context, has_ended=True, trouble=FAILED)


def on_stop(event: events.Stop, context: Context) -> None:
    if event.running_tasks is None:
        return
    memory = Memory.of(context.state)
    agents = memory.agents()
    for agent_id, agent in agents.items():
        if agent_id not in event.running_tasks:
            agent.has_ended = True
    memory.keep(agents)


def on_prompt(event: events.Prompt, context: Context) -> Outputs:
    memory = Memory.of(context.state)
    agents = memory.agents()
    for agent_id, agent in agents.items():
        if event.reports_end(agent_id):
            agent.has_ended = True
        if event.reports_failure(agent_id) and not agent.trouble:
            agent.trouble = FAILED
    memory.keep(agents)
    yield from on_tool(event, context)


def on_tool(event: events.Event, context: Context) -> Outputs:
    if context.in_subagent:
        _hear(event, context)
    else:
        yield from _report(Memory.of(context.state))


def on_results(event: events.ToolResults, context: Context) -> Outputs:
    yield from on_tool(event, context)


def _hear(
    event: events.Event, context: Context, *, has_ended: bool = False, trouble: str | None = None
) -> None:
    """Notes an event of a subagent's. Without `trouble`, any earlier trouble stays."""
    if not (event.agent and event.agent_type):
        return
    memory = Memory.of(context.state)
    agents = memory.agents()
    if event.agent not in agents and not isinstance(event, events.AgentStart):
        return  # One of Claude Code's own, such as that for prompt suggestions.
    agent = agents.setdefault(event.agent, Agent({}))
    agent.name = event.agent_type
    agent.heard_at = time.time()
    agent.runs_tool = isinstance(event, events.ToolCall)
    agent.has_ended = has_ended
    if trouble is not None:
        agent.trouble = trouble
    memory.keep(agents)


def _report(memory: Memory) -> Outputs:
    now = time.time()
    agents = memory.agents()
    for agent_id, agent in list(agents.items()):
        trouble = agent.trouble or _silence(agent, now)
        agent.trouble = ""
        if now - agent.reported_at < REST:
            continue
        if trouble:
            agent.reported_at = now
            agent.reports += 1
            yield Tell(outputs.text("subagent", name=agent.name, id=agent_id, trouble=trouble))
        # One that was just reported stays, so that a later notice of the same end is not.
        if (agent.has_ended and not trouble) or agent.reports >= REPORTS:
            del agents[agent_id]
    memory.keep(agents)


def _silence(agent: Agent, now: float) -> str:
    seconds = now - agent.heard_at
    if agent.runs_tool or agent.has_ended or seconds < SILENCE:
        return ""
    return f"has been silent for {seconds:.0f} seconds"
