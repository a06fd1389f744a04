"""Keeps what outlives a context: the sessions of a project, and their records.

A record is a Markdown file in the store. A session has one snapshot, which is a record of all its
items, and any number of checkpoints, each of which is a note of the model's. Sessions that follow
one another are one piece of work.

The files:
  records.py    lists, saves and removes them, and pruning.py says when they go.
  document.py   writes items as a record's body, and parses that.
  contents.py   reads any record in today's form, with older.py for those of 0.1 to 0.3.

Saving a session:
  snapshot.py   reads its transcript and saves its snapshot, by the following steps.
  withholding.py  reads the transcript without what was paused or forgotten.
  gathering.py  collects the items, among them the changes.py of the checkout.
  secrets.py    clears them of secrets.
  headers.py    describes the session in the front matter, under one of the titles.py.
  links.py      notes which sessions it has taken up, so that a deleted one breaks no chain.

Finding a session:
  catalog.py    knows which sessions there are, and brings their snapshots up to date.
  lineage.py    follows a piece of work from any of its sessions to its newest state.
  offers.py     says which work a new session might go on with, also from worktrees.py.
  labels.py     says what that work is about, and where it stands.
  choosing.py   decides which one /eidos-resume takes, with matching.py if it is given words.
  search.py     finds passages in all of them.

forgetting.py removes a session from all of these for good.

Giving it back:
  handover.py   joins a session with those that it has resumed.
  steps.py      finds one step of a handover again, whole.
"""
