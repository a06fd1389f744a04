"""Clears a text of common secrets."""

import re

NAME = (
    r"(?:pass(?:word|wd|phrase)|[_.-]pass|_pwd|secret|token|(?:api|access|private|secret)[_-]?key)"
)
# In each, the first group is kept and the rest of the match goes.
SECRETS = (
    r"(?s)()-----BEGIN [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,9}-----.*?(?:-----END [A-Z ]{1,50}-----|\Z)",
    r"()\b(?:sk-|[sr]k_(?:live|test)_|gh[pousr]_|github_pat_|glpat-|xox[a-z]-|pypi-)[\w-]{16,}",
    r"()\b(?:(?:AKIA|ASIA)[A-Z0-9]{16}|AIza[\w-]{30,}|(?:npm|hf)_[A-Za-z0-9]{30,})",
    r"()(?<![\w-])eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*",
    r"(://[^\s:/@]{0,200}:)[^\s/]{1,500}(?=@)",
    r"(?i)(\bbearer +(?=\S{16})|\bauthorization[\"']?: *[\"']?(?:basic|bearer|token) +)[\w.~+/=-]+",
    rf"(?i)({NAME}(?:[_-](?:key|base|id))*[\"'`*]{{0,3}}[ \t]{{0,20}}(?::=|=>|[:=])[ \t*]{{0,20}}"
    rf"|--(?:password|token|api-key) +)(?:\"[^\"\n]*\"|'[^'\n]*'|[^\s=]\S*)",
)


def redact(text: str) -> str:
    for secret in SECRETS:
        text = re.sub(secret, r"\1[redacted]", text)
    return text
