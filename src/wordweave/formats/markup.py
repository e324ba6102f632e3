"""Text with inline XML or HTML tags, taken apart and put together again."""

import html
import re
from collections.abc import Iterable
from typing import NamedTuple

from wordweave.errors import InputError

MAX_TAGS = 2_000
MAX_DEPTH = 100

_TOKEN = re.compile(
    r"""<(?:(?P<closing>/)?(?P<name>\d++(?= ?/?>)|[^\W\d][\w:.-]*+)"""
    r"""(?:[\s/](?:[^<>"']|"[^"]*+"|'[^']*+')*+)?>"""
    r"|(?P<special>!--|!\[CDATA\[|\?(?=\w))|(?P<broken>/?[^\W\d]))"
)
_ENDS = {"!--": "-->", "![CDATA[": "]]>", "?": "?>"}
_VOID = frozenset(
    {"area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "param"}
    | {"source", "track", "wbr"}
)


class Tagged(NamedTuple):
    """Plain text, and where its tags stand. Tags are numbered in their order."""

    text: str
    offsets: list[int]
    partners: dict[int, int]
    """For each tag that opens a pair, the tag that closes it."""


class Placement(NamedTuple):
    tag: int
    offset: int


def parse_markup(markup: str) -> tuple[Tagged, list[str]]:
    """The text, with its character references resolved, and each tag as it was written."""
    text, position = "", 0
    tags: list[str] = []
    offsets: list[int] = []
    partners: dict[int, int] = {}
    opened: list[tuple[str, int]] = []
    while token := _TOKEN.search(markup, position):
        text += html.unescape(markup[position : token.start()])
        position = _token_end(token)
        if token["special"] == "![CDATA[":
            text += markup[token.end() : position - 3]
            continue
        name = (token["name"] or "").lower()
        if token["closing"]:
            while opened and opened[-1][0] != name and opened[-1][0] in _VOID:
                opened.pop()
            if not opened or opened[-1][0] != name:
                expected = f"{tags[opened[-1][1]]} is still open" if opened else "it was not opened"
                raise InputError(f"unbalanced tags: {token[0]} closes, but {expected}.")
            partners[opened.pop()[1]] = len(tags)
        elif name and not token[0].endswith("/>"):
            opened.append((name, len(tags)))
        tags.append(markup[token.start() : position])
        offsets.append(len(text))
        if len(tags) > MAX_TAGS:
            check_tags(len(tags), 0)
    if unclosed := [tags[number] for name, number in opened if name not in _VOID]:
        raise InputError(f"unbalanced tags: {unclosed[-1]} is never closed.")
    check_tags(len(tags), nesting_depth(partners))
    return Tagged(text + html.unescape(markup[position:]), offsets, partners), tags


def write_markup(text: str, tags: list[str], placements: Iterable[Placement]) -> str:
    parts, position = [], 0
    for tag, offset in placements:
        parts += [html.escape(text[position:offset], quote=False), tags[tag]]
        position = offset
    return "".join([*parts, html.escape(text[position:], quote=False)])


def check_tags(count: int, depth: int) -> None:
    if count > MAX_TAGS or depth > MAX_DEPTH:
        raise InputError(
            f"a side may have {MAX_TAGS:,} tags, nested {MAX_DEPTH} deep, and this one has more. "
            "Split it into shorter pairs."
        )


def nesting_depth(partners: dict[int, int]) -> int:
    depth = deepest = 0
    for tag in sorted([*partners, *partners.values()]):
        depth += 1 if tag in partners else -1
        deepest = max(deepest, depth)
    return deepest


def _token_end(token: re.Match[str]) -> int:
    end = _ENDS.get(token["special"], "")
    found = token.string.find(end, token.end())
    if token["broken"] or found < 0:
        start = token.string[token.start() :][:30]
        raise InputError(f"the tag at {start!r} has no end. Write a plain < as &lt;.")
    return found + len(end)
