"""Finds the secrets that a call has printed with no name beside them, as `op read` does.

Nothing in such a value need show that it is a secret, so the call decides. A value that is found
here goes from other texts only if it is distinctive, which no plain word is.
"""

from __future__ import annotations

import re

from eidos_hooks import Json
from eidos_hooks.claude import value_at
from eidos_hooks.claude.transcript import results
from eidos_hooks.redact import nameless

# Each row has a program, and a pattern for the arguments with which it prints a secret.
PRINTERS = {
    # These keep passwords.
    "op": r"read|item get|document get|signin",
    **dict.fromkeys(("pass", "gopass"), r"^ (?:show|generate|otp|(?!ls\b|list\b)\S+\W*$)"),
    **dict.fromkeys(("bw", "bws", "rbw"), r"get|unlock|generate"),
    **dict.fromkeys(("lpass", "keepassxc-cli"), r"show|generate"),
    **dict.fromkeys(("secret-tool", "keyring"), r"lookup|get"),
    "security": r"find-\w+-password",
    # These keep a service's secrets.
    **dict.fromkeys(("vault", "bao"), r"kv get|read|unwrap|token create|print token|operator init"),
    **dict.fromkeys(
        ("kubectl", "oc"), r"get .*secret.*(?:-o|--template)(?![ =]?name)|create token"
    ),
    "aws": r"get-secret-value|--with-decryption|get-[\w-]*(?:password|token)|configure get \S*key",
    "gcloud": r"versions access|print-\w+-token",
    "az": r"secret show|get-access-token|keys list",
    **dict.fromkeys(("doppler", "infisical"), r"secrets"),
    **dict.fromkeys(("gh", "glab", "heroku", "fly", "flyctl"), r"auth[ :]token|config:get"),
    **dict.fromkeys(("terraform", "tofu"), r"output .*(?:passw|secret|token|key)"),
    # These decrypt or decode.
    **dict.fromkeys(("sops", "gpg", "age", "ansible-vault"), r" -d\b|decrypt|view"),
    "base64": r" -[dD]\b|--decode",
    # These make new secrets.
    "openssl": r"rand",
    "wg": r"genkey|genpsk",
    "pwgen": r"",
    **dict.fromkeys(("python", "python3"), r"-c .*\btoken_(?:hex|urlsafe)"),
    "node": r"-[ep] .*randomBytes",
    **dict.fromkeys(("head", "tr", "dd"), r"/dev/u?random"),
    # These show a file or a variable that is named for a secret.
    **dict.fromkeys(("cat", "printenv"), r"(?i)(?:token|password|secret|[_.-]key)(?:\.txt)?\W*$"),
    "echo": r"(?i)\$\{?\w*(?:token|password|secret|_key)\W*$",
}
MCP_TOOL = (
    r"(?i)mcp__(?!.*(?:list|search|scan)).*(?:secret|password|credential|vault|token\b|api_?key)"
)
BETWEEN_STEPS = r"&&|\|\||;(?=\s*(?!print)\w)|\n"
# A program stands at the start of a command, or after a word that runs it.
PROGRAM = r"""(?x)
    (?: ^ | [|(`] | [ ]--[ ] ) \s*
    (?: (?: \w+=[^\s(`]* | sudo | env | time | timeout[ ]\d\S* | do | then | uv[ ]run | ssh[ ]\S+
          | docker (?:[ ]compose)? [ ]exec (?:[ ]-\w+)* [ ]\w\S* | (?:ba)?sh[ ]-c ) [ ] ["']? )*
    (?: [\w./-]*/ )? (?P<program> [\w-]+ ) (?= (?P<arguments> [^|]* ) )
"""
SIGNS_TO_SPACES = str.maketrans(dict.fromkeys("|&;()`/'\"", " "))
HERE_DOCUMENT = (
    r"""(?s)<<-? ?['"]?(\w+)['"]?\n.*?(?:\n\1\b|$)"""  # It is mostly a commit's message.
)
CAPTURED = r"\$\([^()]*\)"
SHOWS_VARIABLE = r"\b(?:echo|printf)\b[^\n;&|>]*\$[^\n;&|>]*(?:$|[\n;&])"
SILENT_STEP = r"\s*(?:$|#|cd |export |set |source |echo |\w+=\S*\s*$)"
# These find a value that is alone on its line, and one that is given to a name.
ALONE = r"""(?m)^\s*["']?([^\s"']+|[a-z]+(?: [a-z]+){3,})["']?\s*$"""
FIELDS = (
    r"""(?m)^[ \t]*(?:export )?([\w.-]+)(?:=|:? +)["']?([^\s"']+)["']?\r?$""",
    r"""([\w.-]+)\\?": ?\\?"([^\s"\\]+)\\?["]""",
)
# A field with such a name says something about a secret, or about the account that it opens.
DESCRIBES = r"""(?xi) .* (?: id | arn | name | namespace | version | kind | type | time | timestamp
    | date | [_d]at | expir\w* | duration | user | email | host | server | url | endpoint | region
    | database | bucket | path | title | label | vault | reference | checksum | hash | sha\d*
    | image | model ) $
"""
LONGEST_COMMAND = 4000  # Characters.
LONGEST_OUTPUT = 10_000
MOST_LINES = 5  # Longer output is a document, in which a word alone on a line means nothing.


def secrets_in(tool: str, arguments: dict[str, Json], result: Json) -> set[str]:
    """Return what may be secrets in a result, if its call is of a kind that prints them."""
    command = value_at(arguments, str, "command")[:LONGEST_COMMAND]
    command = command.replace("\\\n", " ")
    is_secret_tool = tool.startswith("mcp__") and bool(re.match(MCP_TOOL, tool))
    if not (is_secret_tool or _prints_secret(command)):
        return set()
    output = results.TERMINAL_CODE.sub("", results.text_of(result)[:LONGEST_OUTPUT])
    values = {output[start:end] for start, end in nameless.find(output)}
    if output.strip().count("\n") < MOST_LINES:
        values.update(re.findall(ALONE, output))
    if is_secret_tool or _does_nothing_else(command):
        fields = [field for pattern in FIELDS for field in re.findall(pattern, output)]
        values.update(value for name, value in fields if not re.match(DESCRIBES, name))
        values.difference_update(value for name, value in fields if re.match(DESCRIBES, name))
    request = str(arguments)  # What the model has asked for is a secret's name.
    values = {value for value in values if value not in request}
    return values | {value.rstrip("=") for value in values}


def _prints_secret(command: str) -> bool:
    """Tell whether a command prints a secret. One that it only puts in a variable is not seen."""
    if PRINTERS.keys().isdisjoint(command.translate(SIGNS_TO_SPACES).split()):
        return False  # This quick test spares most commands the patterns.
    command = re.sub(HERE_DOCUMENT, "", command)
    if not re.search(SHOWS_VARIABLE, command):
        command = re.sub(CAPTURED, "", command)
    return any(map(_runs_printer, re.split(BETWEEN_STEPS, command)))


def _runs_printer(step: str) -> bool:
    for match in re.finditer(PROGRAM, step):
        pattern = PRINTERS.get(match["program"])
        if pattern is not None and re.search(pattern, match["arguments"]):
            return True
    return False


def _does_nothing_else(command: str) -> bool:
    """Tell whether all of a command's output is from a place that keeps secrets.

    What `base64` decodes by itself can be any file, such as source code from an API.
    """
    steps = re.split(BETWEEN_STEPS, command.replace("base64", ""))
    return all(re.match(SILENT_STEP, step) or _runs_printer(step) for step in steps)
