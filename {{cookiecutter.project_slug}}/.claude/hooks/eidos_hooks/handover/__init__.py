"""What must outlive a context: the user's words, the checkpoint and the open tasks.

gather.py collects a handover, document.py is its form on disk, and briefing.py its form for the
model. Recall, snapshots and /eidos-resume all work with it.
"""
