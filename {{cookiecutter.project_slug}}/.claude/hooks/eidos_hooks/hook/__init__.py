"""The process of a hook: how it starts, and how it answers one event."""
