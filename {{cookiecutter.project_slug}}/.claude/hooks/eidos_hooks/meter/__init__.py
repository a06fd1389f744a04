"""How full the context is. measuring.py is the way in.

Claude Code's own figures come through bridge.py. Without them, estimate.py takes the tokens from
the transcript and the window from window_table.py.
"""
