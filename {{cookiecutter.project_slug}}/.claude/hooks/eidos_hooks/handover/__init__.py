"""What must outlive a context: the dialogue, the checkpoint and the open tasks.

content.py is what a handover holds. gather.py collects one, from dialogue.py and the records.
On disk, document.py is its form, records.py its file, and snapshot.py adds work.py's facts.
For the model, selection.py fits it into the room, briefing.py words it, and parts.py delivers it.
sources.py decides which of the recent.py sessions is resumed, and search.py finds passages.
"""
