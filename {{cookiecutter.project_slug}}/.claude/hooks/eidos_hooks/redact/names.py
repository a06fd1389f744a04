"""What a name, such as `DB_PASSWORD` or `sort_key`, promises about its value."""

from __future__ import annotations

import re

PASSWORD = "a secret that a person may have chosen"
CREDENTIAL = "a secret that was issued"
PERHAPS = "a secret only if it is random"
NOTHING = "no secret, even if it is random"

FOREIGN_WORDS = (  # For "password".
    *("passwort", "kennwort", "wachtwoord", "mot de passe", "contraseña", "senha", "hasło"),
    *("пароль", "密码", "パスワード", "비밀번호"),
)
PASSWORD_WORDS = ("password", "passwd", "passphrase", "passcode", "identified by", *FOREIGN_WORDS)
# These mean other things too, so the word before them decides.
SHORT_PASSWORD_WORDS = ("pass", "pwd", "pw")
CREDENTIAL_WORDS = ("authorization", "bearer", "credentials", "credential", "creds")
OTHER_WORDS = (
    *("secret", "token", "key", "auth", "signature", "sig", "session", "sessid", ".sid", "_pat"),
    *("salt", "jwt", "schlüssel", "токен", "ключ", "密钥"),
)
# A word comes before any other that it starts with.
WORDS = (*PASSWORD_WORDS, *SHORT_PASSWORD_WORDS, *CREDENTIAL_WORDS, *OTHER_WORDS)

# Each of these three holds endings of what comes before the word.
HAS_AN_ACCOUNT = (
    *("db", "database", "sql", "pg", "postgres", "redis", "mongo", "smtp", "mail", "ftp", "ssh"),
    *("sudo", "ldap", "admin", "root", "user", "auth", "login", "store", "key", "require"),
    *("become", "wifi"),
)
GRANTS_ACCESS = (
    *("api", "access", "auth", "account", "private", "encryption", "signing", "master"),
    *("license", "refresh", "bearer", "bot"),
)
IS_NO_SECRET = (
    *("public", "publishable", "pub", "host", "gpg", "cache", "primary", "foreign", "partition"),
    *("sort", "row", "object", "s3", "routing", "idempotency", "dedup", "dedupe", "lookup"),
    *("unique", "shard", "page", "next", "continuation", "recv"),
)
# Before "secret", where the value is the name under which a cluster keeps one.
KEPT_ELSEWHERE = r"existing|(?:pull|tls|cert|credentials|external|sealed)[_-]?$"
HANDS_OVER = r"""(?x)
    (?: ^ | [.,:;!] | \b (?: and | use | try | here's | here[ ]is ) ) [ ]?
    (?: the | this | my | our ) [ ] (?: \w+ [ ] )? $
"""
SEPARATORS = " _.-"
LOOK_BACK = 40  # The characters before a word that bear on it.
# After the word: DB_PASSWORD_PROD is still a password, and PASSWORD_FILE is none.
SAME_SECRET = r"(?:[_-]?(?:prod|production|dev|staging|test|live|local|old|new|base|value|\d+))*"
ABOUT_A_SECRET = r".*(?:id|ids|sha|sha\d+|hash|commit|rev|fingerprint|name|file|path|dir|url|uri)"
# What says that a random value after it only identifies something.
LABEL = r"""(?x)
    (?: (?: (?<![A-Za-z]) (?i: id | oid | uuid | sha | sha-?\d+ | md5 | h1 | rev | head | trace )
          | [a-z] (?: Id | ID | Sha ) )
      | (?i: commit | hash | checksum | digest | fingerprint | revision | etag )
    ) s? (?: [ ] (?: is | was | are ) )? [ \t\\"'`*:=>(]{1,8} $
"""


def ends_in_label(before: str) -> bool:
    opens_an_account = re.search(r"(?i)(?:secret|session|password)[ _-]?(?:id|hash)\W*$", before)
    return bool(re.search(LABEL, before)) and not opens_an_account


def ends_in(before: str, endings: tuple[str, ...]) -> bool:
    """Whether the text before a word has one of the endings, as "api_" has "api"."""
    return before.rstrip(SEPARATORS).endswith(endings)


class Name:
    """One of WORDS at a position in a text, with what stands around it."""

    def __init__(self, text: str, start: int, word: str, suffix: str) -> None:
        self.word = word
        self._suffix = suffix
        self._written = text[start : start + len(word)]
        self._after = text[start + len(word) : start + len(word) + 2]
        self._before = text[max(start - LOOK_BACK, 0) : start].rpartition("\n")[2].lower()
        self._before_name = self._before.rstrip("abcdefghijklmnopqrstuvwxyz0123456789_.-")
        self._prefix = self._before[len(self._before_name) :]  # The "db_" of db_password.
        self.whole = self._prefix + word + suffix
        self.is_option = self._prefix.startswith("--")
        self.is_upper_case = self._written.isupper()
        self.is_offered = self._before.endswith(("use ", "with ", "using "))  # "with password: …"
        self.promise = self._promise()

    @property
    def is_vague(self) -> bool:
        """Whether it may as well count the tests that pass, or hold the working directory."""
        return self.whole in ("pass", "pwd") and not self._follows_account

    @property
    def is_field(self) -> bool:
        """Whether it is a key of a config, or follows an account. "Password:" may be a note."""
        starts_line = not self._before_name.strip(" \t-*>#")
        is_capitalised = self._written.istitle() and not self._prefix
        return (starts_line and not is_capitalised) or self._follows_account

    @property
    def is_set(self) -> bool:
        """As in "change the password to …", and not "send the password to …"."""
        return bool(re.search(r"set|chang|updat", self._before))

    @property
    def is_handed_over(self) -> bool:
        """As in "the key is …" and "use this token …", and not "the fix for the key is …"."""
        return bool(re.search(HANDS_OVER, self._before))

    @property
    def _follows_account(self) -> bool:
        return bool(re.search(r"\b(?:user|username|login|email)[:= ]+\S+[ ,/]+$", self._before))

    def _promise(self) -> str:
        if self.word in ("key", "token") and ends_in(self._before, IS_NO_SECRET):
            return NOTHING
        if self.word == "secret" and re.search(KEPT_ELSEWHERE, self._prefix):
            return PERHAPS
        if self.word == "identified by" and not self.is_upper_case:
            return PASSWORD if re.search(r"create |alter |grant |@", self._before) else PERHAPS
        if self.word == "session" and self._suffix in ("id", "_id"):
            return PERHAPS
        if self._suffix and not re.fullmatch(SAME_SECRET, self._suffix):
            is_other_word = self._suffix[0].isalpha() and self._suffix != "s"
            is_about_it = re.fullmatch(ABOUT_A_SECRET, self._suffix)
            return NOTHING if is_other_word or is_about_it else PERHAPS
        if self.word in PASSWORD_WORDS:
            return PASSWORD
        if self.word in SHORT_PASSWORD_WORDS:
            return PASSWORD if self._abbreviates_password() else PERHAPS
        if self.word == "secret":
            return PASSWORD if self._prefix else CREDENTIAL
        if self.word in ("key", "token"):
            if ends_in(self._prefix, ("secret",)):
                return PASSWORD
            is_named_token = self.word == "token" and self._prefix != ""
            return CREDENTIAL if is_named_token or ends_in(self._before, GRANTS_ACCESS) else PERHAPS
        return CREDENTIAL if self.word in CREDENTIAL_WORDS else PERHAPS

    def _abbreviates_password(self) -> bool:
        if ends_in(self._prefix, HAS_AN_ACCOUNT) or self._follows_account:
            return True
        if self.word != "pass":
            return not self._prefix[-1:].isalpha()
        if self._prefix:
            return self.is_option or (self.is_upper_case and self._prefix.endswith("_"))
        if self._after.startswith("="):
            return True
        # "PASS: test_login", "First pass: read it" and "if so, pass 'utf8'" are none.
        is_key = self._written == "pass" and self._after.startswith((":", " =", '"', "'", "\\"))
        return is_key and self._before.rstrip()[-1:] in "{(,-\"'"
