"""Works out how full the context is: the tokens in use, divided by the window.

The window is what /context divides by. It is the model's size, or a lower limit that Claude Code
or the user has set. "The host" is Claude Code. The numbers have three sources:

1. `bridge.Figures` are the host's own tokens and window, which the bridge passes on. They come
   first.
2. `event.window_info` is what a hook's event itself says: at most the model, its size, a
   percentage, or the tokens at the start of a resumed session. It never has the window.
3. The transcript has each reply's tokens. The window is then worked out by "the table", a set of
   rules that were measured on the real program.

current.py           is where features ask for the measurement of their event.
measuring.py         chooses among the sources.
measurement.py       has the results, `Window` and `Measurement`, and the words for them.
host_window.py       makes a window of the bridge's figures.
transcript_meter.py  finds the tokens and the window without the bridge's figures.
window_table.py      has the rules for the window.
window_settings.py   reads the settings of Claude Code's that those rules depend on.
models.py            has the models' sizes.
raised_limit.py      works out how far Claude Code has raised its limit for one conversation.
memory.py            declares what the meter keeps in the session's state.
seen_windows.py      keeps the windows that a session has had.
"""
