"""Finds the secrets in what the model has seen, so that they can be cleared where it uses them."""

from __future__ import annotations

import functools
import re
from collections import deque

from eidos_hooks import Json, redact
from eidos_hooks.claude import value_at
from eidos_hooks.claude.transcript import printed, results

# A call whose target has one of these words is likely to show secrets.
SECRET_SOURCE = re.compile(
    r"env(?<!venv)(?:rc)?\b|secret|credential|token|netrc|npmrc|pypirc|tfvars|compose\b|\.ini\b"
)
# Source code speaks of passwords all the time, and those that it spells out are made up for tests.
SOURCE_CODE = re.compile(
    r"(?!.*(?:config|settings)).*\.(?:py|[jt]sx?|go|rs|java|kt|rb|[ch]|cpp|cs)$"
)
LONGEST_TARGET = 500  # Characters.
LONGEST_RESULT = 30_000
SEARCH_LIMIT = 5_000_000  # Past so many characters of results, only the newest are searched too.
MOST_POSTPONED = 200


class Exposure:
    """Collects secrets from those of a transcript's results that may hold some."""

    def __init__(self) -> None:
        self._secrets: set[str] = set()
        self._postponed: deque[str] = deque(maxlen=MOST_POSTPONED)
        self._searched = 0

    def see_result(self, call_block: Json, result: Json) -> None:
        arguments = value_at(call_block, dict, "input")
        if "file_path" in arguments:
            target = str(arguments["file_path"])[:LONGEST_TARGET]
            if _is_plain_source_code(target):
                return
        else:
            tool = value_at(call_block, str, "name")
            self._secrets.update(printed.secrets_in(tool, arguments, result))
            places = [str(arguments.get(name, "")) for name in ("command", "glob", "path")]
            target = " ".join([tool, *places])[:LONGEST_TARGET]
        output = results.text_of(result)[:LONGEST_RESULT]
        if SECRET_SOURCE.search(target.lower()) or _mentions_secrets(output):
            self._postponed.append(output)
            if self._searched < SEARCH_LIMIT:
                self.secrets()

    def secrets(self) -> set[str]:
        """Search the results that are left, and return every secret that has been found."""
        while self._postponed:
            text = self._postponed.popleft()
            self._searched += len(text)
            redact.redact(results.LINE_NUMBER.sub("", text), self._secrets)
        return self._secrets


@functools.lru_cache(maxsize=1000)  # A session reads and edits the same files again and again.
def _is_plain_source_code(path: str) -> bool:
    """Tell whether a file is source code whose name has nothing to do with secrets."""
    return bool(SOURCE_CODE.match(path.lower())) and not SECRET_SOURCE.search(path.lower())


def _mentions_secrets(output: str) -> bool:
    lowered = output.lower()
    return "passw" in lowered or "secret" in lowered
