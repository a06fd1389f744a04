# Settings of the eidos hooks. EIDOS_<KEY> in the environment beats this file.

# Tell the model how full its context window is.
context_tracking: {{ cookiecutter.context_tracking | lower }}

# auto: in the footer, at no cost. Or stop, or quiet.
context_delivery: {{ cookiecutter.context_delivery | lower }}

# The window in tokens, such as 200k, or auto.
context_window: auto

# During long work, tell the model at 70% and at 85%.
context_monitor: true

# Show a meter in the status line. Then run: eidos.py wire
status_line: {{ cookiecutter.status_line | lower }}

# Compact early, at this percentage. Then run: eidos.py wire
compact_at: null

# Save the work, and hand it over after a compaction.
checkpoints: {{ cookiecutter.checkpoints | lower }}

# From here, warn before a large task; null is off.
guardian_threshold: 65

# Ask for a checkpoint from here on; null for never.
checkpoint_threshold: 70

# Seconds before the same trigger asks again.
checkpoint_cooldown: 300

# Also ask at turning points of the conversation.
semantic_checkpoints: false

# Ask once a session whether a spec needs an update.
remember_nudge: false

# Hold /compact once if there is no fresh checkpoint.
compact_guard: false

# Compact in seconds, with a handover for a summary.
quick_compaction: false

# Give the model the rules in eidos/rules/ when they match.
tool_rules: true

# Give the model a spec's tldr when it touches its files.
spec_context: true

# After a rejected Edit, say why and what to do.
edit_recovery: true

# Give the model the start of a folder's README.
readme_context: false

# Ask you before a Write replaces an unread file.
write_guard: false

# Log each tool call in audit.jsonl, beside the records.
audit_log: false

# Let /eidos-loop and ultrawork repeat a task until it is done.
work_loop: true

# Tell the model of empty, failed or silent subagents.
subagent_watch: true

# Send the model on while it has open tasks.
todo_continuation: false
