"""Splits a query into search terms, and counts how often a text has each.

A term is a stem that is looked for as a part of the text, which is far quicker than splitting
megabytes into words. It also finds the words inside an identifier, and in scripts without spaces.
"""

from __future__ import annotations

import re
import unicodedata

MOST_WORDS = 30
MOST_PAIRS = 120  # In a script without spaces, each two neighbouring characters make a term.
# A stem of this many letters has to begin a word. A shorter one has to be all of the word but for
# an ending, and a longer one counts wherever it stands.
SHORT = 4

WORD = r"[^\s!-/:-@\[-^`{-¿\u2000-\u206f\u3000-\u303f\uff00-\uff0f\uff1a-\uff20]+"
PART_OF_IDENTIFIER = r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+"
# These are the scripts from Thai to Khmer, and those of China, Japan and Korea.
UNSPACED = (
    r"([\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u9fff\uac00-\ud7af\U00020000-\U0003ffff]+)"
)
# Writers may leave out accents, and the vowel marks of Hebrew and Arabic.
MARKS = re.compile(r"[\u0300-\u036f\u05b0-\u05bc\u0640\u064b-\u065f]")
SPELLINGS = {"ß": "ss", "ı": "i", "ς": "σ", "Σ": "σ"}
ARABIC_ARTICLE = r"^(?:[وبفك]?ال|لل)(?=...)"
KOREAN_PARTICLES = "은는이가을를의에도로와과만"
ENDING = re.compile(
    r"""(?x)
    (?<=.{5}) (?: ations? | ly ) $
  | (?<=.{3}) (?: ions? | ings? | ie[sd] | e[sd]? | y | (?<!s)s ) $
    """
)
AFTER_SHORT_STEM = re.compile(
    r"(?:e|[a-z]?(?:ed|ing|ings|er|ers)|e?s|ies|y|ly|ions?|ations?)?(?![a-z])"
)
COMMON_WORDS = """
    a about all an and any are as at be been but by can could did do does for from had has have how
    i if in into is it its me my of on or our should so that the their them then there these they
    this to us was we were what when where which who why will with would you your s t
"""


def of_query(query: str) -> list[str]:
    """List the terms of a query. Common words count only if it has no other."""
    return without_common_words(query) or _terms(query, ignored=[])


def without_common_words(query: str) -> list[str]:
    """List the terms of a query, without those of common words such as "the"."""
    return _terms(query, ignored=COMMON_WORDS.split())


def _terms(query: str, ignored: list[str]) -> list[str]:
    words: list[str] = []
    pairs: list[str] = []
    for chunk in re.findall(WORD, unicodedata.normalize("NFKC", query)):
        for run in re.split(UNSPACED, chunk):
            if re.match(UNSPACED, run):
                pairs += [_plain(pair) for pair in _pairs(run)]
            else:
                words += _words(_plain(run))
    lowered = [word.lower() for word in words if word]
    stems = [_stem(word) for word in lowered if word not in ignored]
    return _first_distinct(stems, MOST_WORDS) + _first_distinct(pairs, MOST_PAIRS)


def _first_distinct(terms: list[str], count: int) -> list[str]:
    return list(dict.fromkeys(terms))[:count]


def _words(word: str) -> list[str]:
    """List the words that one word counts as. An identifier counts whole, and by each part."""
    if word.isascii():
        return [word.strip("_"), *re.findall(PART_OF_IDENTIFIER, word)]
    return [re.sub(ARABIC_ARTICLE, "", word)]


def _pairs(run: str) -> list[str]:
    """List the pairs of neighbouring characters in a run of a script without spaces."""
    may_end_in_particle = run[-1] in KOREAN_PARTICLES
    if may_end_in_particle and len(run) == 2:  # A Korean noun can be a single character.
        return [run[0], run]
    if may_end_in_particle and len(run) > 2:
        run = run[:-1]
    if len(run) == 1:
        return [run]
    return [first + second for first, second in zip(run, run[1:])]


def _plain(text: str) -> str:
    """Give all variants of a character one spelling. The case stays, as it parts an identifier."""
    if text.isascii():
        return text
    text = MARKS.sub("", unicodedata.normalize("NFKD", text))
    for variant, spelling in SPELLINGS.items():
        text = text.replace(variant, spelling)
    return text


def counts(wanted: list[str], text: str) -> list[float]:
    """Count how often a text has each of the wanted terms."""
    plain = _plain(text)
    lowered = plain.lower()
    return [_count(term, plain, lowered) if term in lowered else 0 for term in wanted]


def _count(term: str, text: str, lowered: str) -> float:
    """Count one term. A short one that only ends a word, as test does in pytest, counts half."""
    if len(term) > SHORT or not term.isascii():
        return lowered.count(term)
    count = 0.0
    start = lowered.find(term)
    while start >= 0:
        end = start + len(term)
        follows_letter = start > 0 and "a" <= lowered[start - 1] <= "z"
        begins_word = not follows_letter or text[start].isupper()
        ends_word = not lowered[end : end + 1].isalpha()
        if begins_word and (len(term) == SHORT or AFTER_SHORT_STEM.match(text, end)):
            count += 1
        elif ends_word and len(term) >= SHORT - 1:
            count += 0.5
        start = lowered.find(term, end)
    return count


def _stem(word: str) -> str:
    """Remove a word's ending, so that its other forms are found too."""
    if not word.isascii():
        # Most languages inflect at the end. A long word loses two letters and a shorter one only
        # one, but three always stay.
        letters_lost = 2 if len(word) > SHORT + 2 else 1
        return word[: max(len(word) - letters_lost, 3)]
    ending = ENDING.search(word)
    if ending is None:
        return word
    stem = word[: ending.start()]
    can_double_consonant = ending[0].startswith(("ed", "ing"))  # Stop becomes stopped.
    if can_double_consonant and re.search(r"([bgmnprt])\1$", stem):
        return stem[:-1]
    return stem
