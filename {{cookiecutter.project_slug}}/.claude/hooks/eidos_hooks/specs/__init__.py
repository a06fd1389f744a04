"""Reads the specs and rules in eidos/. catalog.py has them parsed, and notes.py sends each once."""
