"""Keeps what outlives a context: the sessions of a project, and their records.

These words are used throughout:
  store     The folder in which the hooks keep a project's files. See storage/store.py.
  item      One thing that was said or done, such as a message or a tool call. See items.py.
  record    A Markdown file of items in the store.
  mark      What must be known of a session even when its records are gone. See storage/seen.py.
  headless  No person types in the session, as in a run of `claude -p`.
  work      Sessions that follow one another are one piece of work.

There are three kinds of record. A session has one snapshot, which holds all its items, and any
number of checkpoints, each of which is a note of the model's. An imported file holds notes that
/eidos-resume has brought in from outside.

The records:
  records.py      lists, saves and removes them.
  pruning.py      says when they go.
  document.py     writes items as a record's body, and parses that.
  contents.py     reads any record in today's form.
  older.py        converts the records of releases 0.1 to 0.3.

Saving a session:
  snapshot.py     reads its transcript and saves its snapshot, by the following steps.
  withholding.py  reads the transcript without what was paused or forgotten.
  gathering.py    collects the items.
  changes.py      asks git what has changed in the checkout.
  secrets.py      redacts the secrets in the items.
  headers.py      describes the session in the front matter.
  titles.py       makes its title.
  links.py        notes which sessions it has taken up, so that a deleted one breaks no chain.

Finding a session:
  catalog.py      knows which sessions there are, and brings their snapshots up to date.
  lineage.py      follows a piece of work from any of its sessions to its newest stage.
  offers.py       says which work a new session might go on with.
  worktrees.py    tells a folder in a git worktree from one in the main checkout.
  labels.py       says what a piece of work is about, and where it stands.
  choosing.py     decides which work /eidos-resume takes.
  matching.py     finds the sessions that the words after /eidos-resume may mean.
  search.py       finds passages in all sessions.

Giving it back:
  handover.py     joins a session with those that it has resumed.
  carrying.py     decides which skills and plans a handover carries.
  steps.py        finds one step of a handover again, whole.

Removing it:
  forgetting.py   removes a session from all of these for good.
"""
