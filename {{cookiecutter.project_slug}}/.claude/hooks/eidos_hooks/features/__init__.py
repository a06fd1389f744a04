"""The table of features, in the order in which they run. core/feature.py explains its fields.

A feature is a module with a function for each of its events, such as `on_stop(event, context)`,
which yields outputs. A feature does not print, exit or know another feature.
"""

from eidos_hooks.claude.events import (
    AgentStart,
    AgentStop,
    Compact,
    CompactOffer,
    End,
    Expansion,
    Failure,
    Prompt,
    Start,
    StartPart,
    Stop,
    ToolCall,
    ToolResults,
)
from eidos_hooks.config import Config
from eidos_hooks.core.feature import Feature, Instruction

FEATURES = (
    Feature("commands", events=[Prompt], while_paused=True),
    Feature("guidance", events=[Start], needs_state=False),
    Feature("old_copy", events=[Start], while_paused=True, needs_state=False),
    Feature(
        "reading",
        keys=[Config.context_tracking],
        events=[Start, Prompt, ToolResults, Stop],
        needs_state=False,
    ),
    Feature("window_doubt", keys=[Config.context_tracking], events=[Prompt]),
    Feature(
        "monitor",
        keys=[Config.context_tracking, Config.context_monitor],
        events=[ToolResults],
    ),
    Feature("compact_guard", keys=[Config.checkpoints, Config.compact_guard], events=[Compact]),
    Feature("retraction", keys=[Config.checkpoints], events=[Compact, Prompt]),
    Feature("clearing", keys=[Config.checkpoints], events=[Start, End], while_paused=True),
    Feature("snapshots", keys=[Config.checkpoints], events=[Start, Prompt, Compact, End]),
    Feature(
        "checkpoints",
        keys=[Config.checkpoints],
        events=[Prompt, Stop],
        instruction=Instruction("checkpoint", rank=10, by_command=True),
        command="/eidos-checkpoint",
    ),
    Feature(
        "search",
        keys=[Config.checkpoints],
        events=[Prompt],
        command="/eidos-search",
        needs_state=False,
    ),
    Feature(
        "resume",
        keys=[Config.checkpoints],
        events=[Start, Prompt, Expansion],
        command="/eidos-resume",
        needs_state=False,
    ),
    Feature(
        "fresh",
        keys=[Config.checkpoints],
        events=[Prompt],
        command="/eidos-fresh",
        needs_state=False,
    ),
    Feature(
        "nudge",
        keys=[Config.checkpoints, Config.remember_nudge],
        events=[ToolResults, Stop],
        instruction=Instruction("nudge", rank=40),
    ),
    Feature(
        "loop",
        keys=[Config.work_loop],
        events=[Start, Prompt, ToolResults, Stop],
        instruction=Instruction("loop", rank=20, is_work=True),
        command="/eidos-loop",
    ),
    Feature(
        "open_tasks",
        keys=[Config.todo_continuation],
        events=[ToolResults, Stop],
        instruction=Instruction("tasks", rank=30, is_work=True),
    ),
    Feature(
        "subagents",
        keys=[Config.subagent_watch],
        events=[Prompt, ToolCall, ToolResults, Stop, AgentStart, AgentStop, Failure],
    ),
    Feature("rules", keys=[Config.tool_rules], events=[Prompt, ToolCall]),
    Feature("specs", keys=[Config.spec_context], events=[Start, Prompt, ToolCall]),
    Feature("readmes", keys=[Config.readme_context], events=[ToolCall]),
    Feature("edit_recovery", keys=[Config.edit_recovery], events=[ToolResults], needs_state=False),
    Feature(
        "write_guard",
        keys=[Config.write_guard],
        events=[ToolCall, ToolResults],
        needs_state=False,
    ),
    Feature(
        "quick_compaction",
        keys=[Config.checkpoints, Config.quick_compaction],
        events=[Start, Prompt, CompactOffer],
        while_paused=True,
    ),
    # The recall takes all the room that is left at a start, so it comes after the others.
    Feature("recall", keys=[Config.checkpoints], events=[Start, StartPart], needs_state=False),
    Feature("audit", keys=[Config.audit_log], events=[ToolCall]),
)
