"""Manages what the hooks keep on disk: the store, its caches, and the files of earlier releases."""
