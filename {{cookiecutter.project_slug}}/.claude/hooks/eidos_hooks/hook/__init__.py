"""The process of a hook, from its start to its reply.

start.py       works out which copy of the hooks is running, and for which project.
standby.py     has a copy stand down where another one serves the session.
no_project.py  answers our commands where there is no project to serve.
dispatch.py    reads the event, and runs the features.
reply.py       makes one reply of their outputs.
"""
