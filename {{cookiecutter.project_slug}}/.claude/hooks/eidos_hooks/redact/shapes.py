"""Finds the secrets that show what they are by their own form, or by the form around them."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator

from eidos_hooks.redact import names, values

Span = tuple[int, int]
Shape = tuple[tuple[str, ...], str, Callable[[str], bool]]


def _is_given(value: str) -> bool:
    return not values.is_stand_in(value)


def _is_password(value: str) -> bool:
    """In a place that holds only passwords. An example or a sentence has a word there."""
    is_word = value.lower() in EXAMPLES or value in values.JOINING
    return not is_word and not values.is_stand_in(value)


def _is_chosen(value: str) -> bool:
    """In a sentence, where a plain word, a number or a name in code may stand as well."""
    is_other_thing = re.fullmatch(NO_PASSWORD, value) or values.is_call(value)
    return not is_other_thing and _is_given(value) and values.looks_chosen(value)


def _is_token(value: str) -> bool:
    """A branch such as sk-move-the-tables has a token's prefix, but only short words after it."""
    return bool(re.search(r"[A-Za-z0-9]{16}|\d{9}", value)) or values.looks_generated(value)


EXAMPLES = ("password", "passwd", "pass", "pwd", "pw", "token", "flag", "option")
PRIVATE_KEY = r"""(?xs)
    -----BEGIN[ ][A-Z0-9 ]{0,30}PRIVATE[ ]KEY[A-Z ]{0,9}-----
    (?P<secret>
        (?: \W{1,20} (?: Proc-Type | DEK-Info | Version | Comment ) : [^\n]{1,80} ){0,3}
        (?: (?: \W | \\[rn] ){0,60}?                            # A line's end, however quoted.
            [A-Za-z0-9+/]{32,} =* )+
        (?: .{0,120}? (?=-----END) )?                           # The last line is short.
    )
"""
PROVIDER_PREFIXES = """
    sk- sk_live_ sk_test_ rk_live_ rk_test_ whsec_ ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ glpat-
    glrt- gldt- glsa_ xoxa- xoxb- xoxc- xoxe- xoxp- xoxr- xoxs- xapp- AIza GOCSPX- ya29. pypi-Ag
    npm_ hf_ gsk_ xai- pplx- r8_ SG. shpat_ shpss_ dop_v1_ doo_v1_ dckr_pat_ lin_api_ ntn_ sbp_
    sb_secret_ sntrys_ sntryu_ hvs. tskey- PMAK- ATATT sq0atp- sq0csp- figd_ nfp_ AGE-SECRET-KEY-
"""
URL_PASSWORD = r"""(?x)
    :// [^\s:/?\#]{0,100} :
    (?! \d{1,5} [/?\#] )                            # A port.
    (?P<secret> (?: (?!://) [^\s"'<>] ){1,200} ) @ (?= [\w\[$({/] )
"""
WEBHOOK = r"""(?x)
    / (?: services/T\w{5,15}/B\w{5,15} | api/webhooks/\d{10,25} ) / (?P<secret> [\w-]{20,} )
"""
ARGUMENT = r"""
    ["']? (?P<secret> (?<=") [^"\n]{1,200} (?=") | (?<=') [^'\n]{1,200} (?=') | [^\s"'`]{1,200} )
"""
# An account and its password, as people hand them over: "log in with admin / hunter2".
ACCOUNT = r"""(?x)
    [LlSsCc] (?: og [ ]? in | ign [ ] in | reds | redentials ) :?   # One set is found fastest.
    (?: [ ] (?: with | as | are | is ) :? )? [ ]
    [\w.@+-]{1,60} (?: : | [ ]/[ ] )
    (?P<secret> [^\s"'`]{4,100}? ) [.,;]? (?!\S)
"""
ACCOUNT_IN_CODE = rf"""(?x)
    (?: auth [ ]? = [ ]? | BasicAuth | DigestAuth )
    \( ["'] [^"'\n]{{1,100}} ["'] , [ ]? (?=["']) {ARGUMENT}
"""
# What has digits or signs, and is still no password when it stands in a sentence.
NO_PASSWORD = r"""(?xi)
      [\d\W]+ | \w+_\w+ | .*/.*                     # A number, a name in code, a path.
    | [\w.+-]+ @ [\w-]+ \. [a-z.]+                  # A mail address.
    | (?: user | admin | input | field | line | step | option | arg | saml | ldap ) \d
"""
PASSWORD_FIRST = r"""(?x)
    (?<!\S) ["'`]? (?P<secret> [^\s"'`]{5,100} ) ["'`]?
    [ ] (?: is | as ) [ ] (?: the | my ) [ ] (?: \w+ [ ] )? password
    (?= [.,;!\n] | $ | [ ]for[ ] )
"""
PIPED_PASSWORD = rf"""(?x)
    echo [ ] (?: -n [ ] )? {ARGUMENT} ["']? [ ]? \| [ ]?
    (?: [^\n|]{{0,100}} -- (?: password-stdin | with-token ) | sudo [ ] -k?S )
"""
# As in "app:hunter2@tcp(db:3306)/shop".
DRIVER_PASSWORD = r""":(?<=\w:)(?P<secret>[^\s:"'`]{1,200})@(?:tcp|unix)\("""
WITH_USER = (
    r"(?: (?: -u | --username ) [ ] \S{1,100} [ ] -p [ ] | -p [ ] (?= \S{1,100} [ ] -u [ ] ) )"
)
ZIP_PASSWORD = rf"(?x) zip (?<!\.zip) (?: [ ]-\w{{1,9}} ){{0,5}} [ ] -[a-z]{{0,5}}P [ ] {ARGUMENT}"


def _provider(prefix: str) -> Shape:
    escaped = re.escape(prefix)
    starts_a_word = rf"(?:(?<![A-Za-z0-9]{escaped})|(?<=\\[nt]{escaped}))"
    pattern = rf"(?P<secret>{escaped}{starts_a_word}[\w-]{{16,}}(?:\.[\w-]{{16,}})*=*)"
    return (prefix.lower(),), pattern, lambda token: _is_token(token[len(prefix) :])


def _option(program: str, option: str) -> Shape:
    """A password on a command line."""
    # The search for the option ends where the program comes again, so no text is read twice.
    start = f"{re.escape(program)} (?!:)"
    other_options = rf"(?: (?! {start} ) [^\n|;&] | (?<=\\)\n ){{0,300}}?"
    pattern = f"(?x) {start} {other_options} [ ] {option} {ARGUMENT}"
    return (program,), pattern, _is_password


# Each row has three parts:
# - Hints in lower case. A text without any of them is not searched.
# - A pattern with a group `secret`. It starts with plain text if it can, which is found fastest.
# - A function that has the last word on what that group holds.
SHAPES: list[Shape] = [
    (("private key",), PRIVATE_KEY, bool),
    *map(_provider, PROVIDER_PREFIXES.split()),
    (("akia", "asia"), r"(?P<secret>A[KS]IA(?<!\w{5})[A-Z0-9]{16})\b", bool),
    (("akia",), r"AKIA[A-Z0-9]{16}\W{1,3}(?P<secret>[A-Za-z0-9+/]{40})(?![\w/])", bool),
    (("eyj",), r"(?P<secret>eyJ(?<![\w-]{4})[\w-]{8,}\.[\w-]{8,}\.[\w-]*)", bool),  # A JWT.
    ((":aa",), r":(?<=\d{8}:)(?P<secret>AA[\w-]{30,})", bool),  # Telegram's bot token.
    (("hooks.slack.com", "/api/webhooks/"), WEBHOOK, _is_given),
    (("://",), URL_PASSWORD, _is_password),
    (("://",), r"://(?P<secret>[\w-]{20,200})[@:]", values.looks_generated),
    (("code=",), r"code=(?<=[?&]code=)(?P<secret>[\w%./-]{20,})", values.looks_generated),
    _option("curl", r"""(?: -u | --user ) [ =]? ["']? [^\s:]{0,100} :"""),
    _option("mysql", r"-p (?! \d+:\d | ort\b | assword\b )"),
    _option("sshpass", r"(?<= sshpass[ ] ) -p [ ]?"),
    _option("redis-cli", r"-a [ ]"),
    *(_option(program, WITH_USER) for program in ("login", "mongo", "twine")),
    _option("htpasswd", r"(?: -\w?(?:nb|bn)\w? | -\w?b\w{0,2} [ ] \S{1,200} ) [ ] \S{1,100} [ ]"),
    (("vault login",), r"vault login (?P<secret>[\w.-]{16,})", values.looks_generated),
    _option("openssl", r"(?: pass: | -[kK][ ] )"),
    _option("sqlcmd", r"-P [ ]?"),
    _option("7z ", r"(?<= [ ][aex][ ] ) -p"),
    _option("secret set", r"(?: -b | --body ) [ =]"),
    (("zip -",), ZIP_PASSWORD, _is_password),
    (("--password-stdin", "--with-token", "sudo -"), PIPED_PASSWORD, _is_password),
    (("@tcp(", "@unix("), DRIVER_PASSWORD, _is_password),
    (("auth",), ACCOUNT_IN_CODE, _is_password),
    (("login", "log in", "sign in", "cred"), ACCOUNT, _is_chosen),
    ((" is the ", " is my ", " as the ", " as my "), PASSWORD_FIRST, _is_chosen),
]
HINTS = {hint for hints, _, _ in SHAPES for hint in hints}
VARIABLE = r"""=(?<=[A-Z][A-Z\d]=)["']?(?!/?[a-z]{3,}/)([\w+/-]{16,}=*)(?![^\s"';&])"""
PUBLIC = r"(?:PUBLIC|PUBLISHABLE|CACHE)\w*$"
COOKIE_HEADER = r"""cookie["']?: ?([^\n]+)"""
COOKIE_VALUE = r"=([\w%+/.:=-]{16,})"


def find(text: str, lowered: str) -> Iterator[Span]:
    present = {hint for hint in HINTS if hint in lowered}
    for hints, pattern, confirms in SHAPES if present else ():
        if not present.isdisjoint(hints):
            for found in re.finditer(pattern, text, re.ASCII):
                if confirms(found["secret"]):
                    yield found.span("secret")
    if "cookie" in lowered:
        yield from _cookies(text, lowered)
    yield from _variables(text)


def _variables(text: str) -> Iterator[Span]:
    """As in `export STRIPE=…`: a random value in the environment, whatever its name."""
    for found in re.finditer(VARIABLE, text, re.ASCII):
        name = text[max(found.start() - names.LOOK_BACK, 0) : found.start()]
        is_public = names.ends_in_label(name + "=") or re.search(PUBLIC, name)
        if values.is_surely_random(found[1]) and not is_public:
            yield found.span(1)


def _cookies(text: str, lowered: str) -> Iterator[Span]:
    """Any cookie may be the session's, whatever its name."""
    for header in re.finditer(COOKIE_HEADER, lowered):
        for cookie in re.compile(COOKIE_VALUE).finditer(text, header.start(1), header.end(1)):
            if values.looks_generated(cookie[1]):
                yield cookie.span(1)
