"""Clears a text of common secrets."""

import re

NAME = (
    r"(?:pass(?:word|wd|phrase)|(?<![a-z])p(?:ass|wd)|secret|token|credentials?"
    r"|(?:_|api-?|access|account|private|secret)key)(?:[_-][a-z0-9]{1,20}){0,3}"
)
# After a name: its closing quote, a type, and the sign.
SIGN = r"[\\\"'`*\]]{0,3}(?:: ?\w{1,20} ?= {0,9}|[ \t]{0,20}(?::=|=>|=|:%s)[ \t*]{0,20})"
PROSE = r"(?![ *]+[a-z]{1,20} [a-z])"  # As in "Refresh token: never store it".
VALUE = r"(?:\"[^\"\n]*\"|'[^'\n]*'|[^\s=]\S*)"
# In each, the first group is kept and the rest of the match goes.
SECRETS = (
    r"(-----BEGIN [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,9}-----)"
    r"(?:(?:\s|\\n){0,40}(?:[\w+/=]{16,}|[\w+/=]{1,15}(?=(?:\s|\\n)*-----)|[A-Z][\w-]+: \S+))+",
    r"()\b(?:sk-|[sr]k_(?:live|test)_|whsec_|gh[pousr]_|github_pat_|glpat-|xox[a-z]-)[\w-]{16,}",
    r"()\b(?:(?:AKIA|ASIA)[A-Z0-9]{16}|(?:AIza|pypi-Ag)[\w-]{30,}|(?:npm|hf)_[A-Za-z0-9]{30,})",
    r"()(?<![\w-])eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*",
    r"(://[^\s:/@]{0,200}:(?!\d+/)|://(?=\w{20,500}@))\S{1,500}(?=@)",
    r"(?i)(\bbearer +(?=\S{0,99}\d)|\bauthorization[\"']?: *[\"']?(?:basic|bearer|token) +)\S+",
    rf"(?i)({NAME}{SIGN % PROSE}|--[a-z-]{{0,20}}(?:password|token|secret|key) +){VALUE}",
    rf"(\bcurl\b.{{0,300}}? (?:-u|--user) +|\bmysql\w{{0,9}}\b.{{0,300}}? -p){VALUE}",
)


def redact(text: str) -> str:
    for secret in SECRETS:
        text = re.sub(secret, r"\1[redacted]", text)
    return text
