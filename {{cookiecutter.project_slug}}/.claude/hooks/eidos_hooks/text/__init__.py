"""Pure functions on text. They know nothing of Claude Code, and touch no file."""
