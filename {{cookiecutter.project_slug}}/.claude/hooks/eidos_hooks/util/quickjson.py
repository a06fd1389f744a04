"""`json.loads` and `json.dumps` for the path of an event.

Importing `json` brings in re, enum, functools and collections, and takes a third of an event's
time. Its work is done by its C module, which needs none of them, so that is called here. Errors
are left to `json`, and so is everything on a Python whose C module is missing or has changed.
"""

from __future__ import annotations

from eidos_hooks import Json

SPACE = " \t\n\r"


class _Options:
    """What the C scanner reads from a JSONDecoder."""

    strict = True
    array_hook = None  # From Python 3.15.
    object_hook = None
    object_pairs_hook = None
    parse_float = float
    parse_int = int
    parse_constant = float


def loads(text: str) -> Json:
    document = text.lstrip(SPACE)  # To strip a line's end would be to copy the line.
    try:
        value, end = __import__("_json").make_scanner(_Options)(document, 0)
        if not document[end:].strip(SPACE):
            return value
    except Exception:
        pass
    import json

    return json.loads(text)


def dumps(value: Json, *, ensure_ascii: bool = True) -> str:
    try:
        module = __import__("_json")
        encode = module.make_encoder(
            markers={},
            default=None,
            encoder=module.encode_basestring_ascii if ensure_ascii else module.encode_basestring,
            indent=None,
            key_separator=": ",
            item_separator=", ",
            sort_keys=False,
            skipkeys=False,
            allow_nan=True,
        )
        return "".join(encode(value, 0))
    except Exception:
        import json

        return json.dumps(value, ensure_ascii=ensure_ascii)
