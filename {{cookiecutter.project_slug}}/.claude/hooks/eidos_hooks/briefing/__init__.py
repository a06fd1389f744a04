"""A handover as the model gets it.

ladder.py chooses what fits, wording.py words each item, pages.py lays them out, and parts.py
delivers the pages through the entries of one event.
"""
