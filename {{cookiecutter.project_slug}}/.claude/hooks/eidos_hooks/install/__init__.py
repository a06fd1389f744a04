"""Getting the hooks into Claude Code's settings and out again, and proving that they run."""
