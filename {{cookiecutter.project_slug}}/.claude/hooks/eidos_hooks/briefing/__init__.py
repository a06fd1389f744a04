"""Turns a handover into the text that the model gets.

roles.py       says what part each item plays, and commands.py which commands had no effect.
allowances.py  gives each item a number of characters, by one rule, so that all fit the room.
wording.py     quotes an item within its allowance, with the help of cutting.py and paths.py.
pages.py       lays the result out on pages, one for each hook entry.
composing.py   takes a snapshot through all of those steps.
parts.py       delivers the pages through the entries of one event.
"""
