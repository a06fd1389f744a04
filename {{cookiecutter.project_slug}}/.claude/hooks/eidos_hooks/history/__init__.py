"""What outlives a context: the sessions of a project, and their records.

snapshot.py  saves a session's items, cleared by secrets.py, with the changes.py of the checkout.
records.py   is the files, document.py their text, and pruning.py says when they go.
handover.py  joins a session with those that it has resumed.
catalog.py   knows which sessions there are, choosing.py which is meant, and search.py looks in all.
"""
