"""Files of links: Pharaoh lines, three-column gold, and NAACL's one link a line."""

import re
from collections.abc import Iterator, Sequence
from typing import Literal

from wordweave.errors import InputError
from wordweave.formats.streams import PathLike, display_name, read_lines
from wordweave.text import GoldPair, Indices

MAX_NAACL_PAIRS = 1_000_000

_LINK = re.compile(r"(\d{1,6})([-pP?])(\d{1,6})")
_NAACL = re.compile(r"\s*(\d{1,9})\s+(\d{1,6})\s+(\d{1,6})(?:\s+([SP]))?(?:\s+[\d.]+)?\s*")


def read_links(path: PathLike, encoding: str | None = None) -> Iterator[frozenset[Indices]]:
    """Stream the links of each Pharaoh line, as they are written."""
    for number, line in enumerate(read_lines(path, encoding), 1):
        pair = _parse_line(line, f"{display_name(path)}, line {number}")
        yield pair.sure | pair.possible


def read_gold(
    path: PathLike, base: Literal[0, 1] | None = None, encoding: str | None = None
) -> list[GoldPair]:
    """Reference links, counted from 0 whatever the file counts from.

    NAACL files count from 1 and others from 0, unless `base` says otherwise. Where words are
    counted from 1, a link to 0 means "no partner" and is left out.
    """
    name, lines = display_name(path), list(read_lines(path, encoding))
    if _NAACL.fullmatch(next(filter(str.strip, lines), "")):
        gold, base = _parse_naacl(lines, name), 1 if base is None else base
    else:
        gold = [_parse_line(line, f"{name}, line {n}") for n, line in enumerate(lines, 1)]
    _check_base(gold, base, name)
    if base == 1:
        return [
            pair._replace(sure=_shift(pair.sure), possible=_shift(pair.possible)) for pair in gold
        ]
    return gold


def _parse_line(line: str, place: str) -> GoldPair:
    cells = line.split("\t")
    has_text = len(cells) >= 2 and not all(map(_LINK.fullmatch, line.split()))
    # Further columns may hold notes, but more links there would be lost.
    if has_text and (len(cells) < 3 or any(map(_LINK.match, cells[3:]))):
        raise InputError(
            f"{place}: expected source, target and links, but found {len(cells)} columns."
        )
    sure, possible = set[Indices](), set[Indices]()
    for item in (cells[2] if has_text else line).split():
        if not (link := _LINK.fullmatch(item)):
            raise InputError(
                f"{place}: {item[:40]!r} is not a link. Write 3-4 for a sure link and 3p4 for a "
                "possible one, alone on the line or after source<TAB>target<TAB>."
            )
        (sure if link[2] == "-" else possible).add((int(link[1]), int(link[3])))
    source, target = (cells[0].split(), cells[1].split()) if has_text else (None, None)
    return GoldPair(source, target, frozenset(sure), frozenset(possible - sure))


def _parse_naacl(lines: Sequence[str], name: str) -> list[GoldPair]:
    links: dict[tuple[int, bool], set[Indices]] = {}
    for number, line in enumerate(lines, 1):
        if (link := _NAACL.fullmatch(line)) and 1 <= int(link[1]) <= MAX_NAACL_PAIRS:
            links.setdefault((int(link[1]), link[4] != "P"), set()).add(
                (int(link[2]), int(link[3]))
            )
        elif line.strip():
            raise InputError(
                f"{name}, line {number}: expected NAACL's `pair source target [S|P]`, "
                f"with pairs numbered from 1 to {MAX_NAACL_PAIRS:,}."
            )
    gold = []
    for pair in range(1, max(links)[0] + 1):
        sure, possible = (frozenset(links.get((pair, kind), ())) for kind in (True, False))
        gold.append(GoldPair(None, None, sure, possible - sure))
    return gold


def _check_base(gold: Sequence[GoldPair], base: int | None, name: str) -> None:
    """Refuse links that are plainly counted from the other base, since they would score wrongly."""
    links = [link for pair in gold for link in pair.sure | pair.possible]
    # First words are often linked, and counted from 1, 0-0 would link nothing to nothing.
    if (0, 0) in links:
        if base == 1:
            raise InputError(f"{name} has the link 0-0, so it counts from 0. Pass --gold-base 0.")
        return
    if base == 1 or not links:
        return
    first_words = links.count((1, 1))
    if all(map(all, links)) and (base is None or first_words >= 3):
        evidence = "index 0 never occurs in it"
    elif first_words >= 10:
        evidence = "1-1 is common in it and 0-0 never occurs"
    elif sum(bool(pair.stray_links()) for pair in gold) > max(len(gold) / 2, 1):
        evidence = "most of its pairs have links past their last word"
    else:
        return
    doubt = "" if base == 0 else ", or --gold-base 0 if it does count from 0"
    raise InputError(f"{name} seems to count words from 1: {evidence}. Pass --gold-base 1{doubt}.")


def _shift(links: frozenset[Indices]) -> frozenset[Indices]:
    return frozenset((i - 1, j - 1) for i, j in links if i and j)
