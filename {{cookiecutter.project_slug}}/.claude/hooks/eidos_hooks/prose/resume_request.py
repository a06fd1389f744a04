"""Reads the words after /eidos-resume: which work is wanted, and what the model is to do next."""

from __future__ import annotations

import re
from typing import NamedTuple

from eidos_hooks import prose

# Two dashes inside a quoted name do not count.
WITH_DASHES = r"""(?xs)
    (?P<wanted> (?: @?"[^"]*" | '[^']*' | (?! @?"[^"]*" | '[^']*' ) ) .*? )
    (?<!\S) -- (?!\S)
    (?P<prompt> .* )
"""


class ResumeRequest(NamedTuple):
    """What the user asks of /eidos-resume. Either part may be empty."""

    wanted: str
    prompt: str


def parse(arguments: str) -> ResumeRequest:
    """Split the command's arguments at the first `--`.

    Words that go on from the command, as "and run the tests" does, count as both parts.
    """
    if prose.is_follow_up(arguments):
        return ResumeRequest(wanted=arguments, prompt=arguments)
    if parts := re.fullmatch(WITH_DASHES, arguments):
        return ResumeRequest(parts["wanted"].strip(), parts["prompt"].strip())
    return ResumeRequest(wanted=arguments, prompt="")
