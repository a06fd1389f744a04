"""Turns a handover into the text that the model gets.

composing.py   takes a snapshot through the following steps.
roles.py       says what part each item plays.
commands.py    says which shell commands had no effect.
allowances.py  gives each item a number of characters, by one rule, so that all fit the room.
wording.py     quotes an item within its allowance.
cutting.py     cuts a text to a length.
paths.py       shortens the project's path in commands.
pages.py       lays the result out on pages, one for each hook entry.

resuming.py    writes what /eidos-resume and /eidos-fresh say around a handover.
subagent.py    lays out a subagent's own task and work after its compaction.
parts.py       delivers the pages through the entries of one event.
"""
