"""The features, in the order in which they run.

Each is a module with a function `on_<event>(hook)` for its events, which yields what it has to say.
"""

TRACKING, CHECKPOINTS = "context_tracking", "checkpoints"
AGENT_EVENTS = ("agent_start", "agent_stop", "failure")

# (module, the keys that must be on, events)
FEATURES: tuple[tuple[str, tuple[str, ...], tuple[str, ...]], ...] = (
    ("commands", (), ("prompt",)),
    ("guidance", (), ("start",)),
    ("reading", (TRACKING,), ("prompt", "stop")),
    ("monitor", (TRACKING, "context_monitor"), ("results",)),
    ("compact_guard", (CHECKPOINTS, "compact_guard"), ("compact",)),
    ("snapshots", (CHECKPOINTS,), ("prompt", "compact")),
    ("checkpoints", (CHECKPOINTS,), ("prompt", "stop")),
    ("recall", (CHECKPOINTS,), ("start",)),
    ("nudge", (CHECKPOINTS, "remember_nudge"), ("results", "stop")),
    ("loop", ("work_loop",), ("prompt", "results", "stop")),
    ("open_tasks", ("todo_continuation",), ("results", "stop")),
    ("subagents", ("subagent_watch",), ("prompt", "tool", "results", "stop", *AGENT_EVENTS)),
    ("rules", ("tool_rules",), ("prompt", "tool")),
    ("specs", ("spec_context",), ("tool",)),
    ("readmes", ("readme_context",), ("tool",)),
    ("edit_recovery", ("edit_recovery",), ("results",)),
    ("write_guard", ("write_guard",), ("tool", "results")),
    ("audit", ("audit_log",), ("tool",)),
)
# These cannot repeat themselves without end, so they speak even if the state cannot be saved.
STATELESS = ("guidance", "reading", "recall", "edit_recovery", "write_guard")
