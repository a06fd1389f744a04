"""Provides what every feature works with: its declaration, its context, its outputs and state.

feature.py   says how a feature is declared.
context.py   has what a feature is given beside the event.
outputs.py   has what a feature can say.
state.py     has what a session remembers between events.
tracking.py  works out where an event stands in the conversation.
stop.py      chooses the one request that a Stop may make.
forks.py     passes a pause, or what was forgotten, on to a session's copy.
rewinds.py   answers questions on what /rewind has undone.
"""
