"""Where the checkout stood when the session began, so that a snapshot can tell what is new."""

from __future__ import annotations

import time

from eidos_hooks.core.state import Field, Session
from eidos_hooks.project import git


class Baseline(Session):
    began_at = Field(0.0)
    checkout = Field("")
    log_size = Field(0)  # Of git's log of that checkout's HEAD.

    def take(self, checkout: str) -> None:
        self.began_at = time.time()
        self.checkout = checkout
        self.log_size = git.head_log_size(checkout)

    def log_size_in(self, checkout: str) -> int:
        return self.log_size if checkout == self.checkout else 0
