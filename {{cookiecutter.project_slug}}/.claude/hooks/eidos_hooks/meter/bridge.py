"""Gives history/ the function `taken_back` of core/rewinds.py."""

from eidos_hooks.core.rewinds import taken_back

__all__ = ["taken_back"]
