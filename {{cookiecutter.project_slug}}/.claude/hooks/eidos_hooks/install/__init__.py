"""Puts the hooks into Claude Code's settings, takes them out again, and proves that they run."""
