"""All that is known of Claude Code: its events, replies, transcript, window and settings."""
