"""Clears a text of common secrets."""

import re

PASSWORD = r"pass(?:word|wd|phrase)|(?<![a-z])p(?:ass|wd)"
# A key in lower case is as likely a primary_key as a secret.
OTHER = r"secret|token|credentials?|(?-i:_KEY)|(?:api|access|account|private|encryption)[_-]?key"
# After a name: its suffix, its closing quote, a type, and the sign.
SIGN = (
    r"(?:[_-][a-z0-9]{1,20}){0,3}[\\\"'`*\]]{0,3}"
    r"(?:: ?\w{1,20} ?= {0,9}|[ \t]{0,20}(?::=|=>|=|:%s)[ \t*]{0,20})"
)
PROSE = r"(?![ *]+[a-z]{1,20} [a-z])"  # As in "Refresh token: never store it".
VALUE = r"(?:\"[^\"\n]*\"|'[^'\n]*'|[^\s=]\S*)"
BEGIN = r"(-----BEGIN [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,9}-----)"
# In each, the first group is kept and the rest of the match goes.
SECRETS = (
    # A key, however its lines are quoted, and with or without its end; but not a mention of one.
    rf"(?s){BEGIN}(?:.{{0,200}}?[A-Za-z0-9+/]{{32,}}=*)+(?:.{{0,200}}?(?=-----END))?",
    r"()\b(?:sk-|[sr]k_(?:live|test)_|whsec_|gh[pousr]_|github_pat_|glpat-|xox[a-z]-)[\w-]{16,}",
    r"()\b(?:(?:AKIA|ASIA)[A-Z0-9]{16}|(?:AIza|pypi-Ag)[\w-]{30,}|(?:npm|hf)_[A-Za-z0-9]{30,})",
    r"()(?<![\w-])eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*",
    r"(://[^\s:/@]{0,200}:(?!\d+/)|://(?=\w{20,500}@))\S{1,500}(?=@)",
    r"(?i)(\bbearer +(?=\S{0,99}\d)|\bauthorization[\"']?: *[\"']?(?:basic|bearer|token) +)\S+",
    rf"(?i)((?:{PASSWORD}){SIGN % ''}|(?:{OTHER}){SIGN % PROSE}){VALUE}",
    rf"(--[a-z-]{{0,20}}(?:password|token|secret|key) +){VALUE}",
    rf"(\bcurl\b.{{0,300}}? (?:-u|--user) +|\bmysql\w{{0,9}}\b.{{0,300}}? -p){VALUE}",
)


def redact(text: str) -> str:
    for secret in SECRETS:
        text = re.sub(secret, r"\1[redacted]", text)
    return text
