"""The entries of one unit in one corpus."""

import numpy as np

from wordweave.lexicon.derived import Derived
from wordweave.lexicon.entry import Entry, Example
from wordweave.lexicon.pages import Page

_MAX_PAIRS = 100


def look_up(derived: Derived, side: int, key: str) -> list[Entry]:
    page = derived.pages.find(f"{side}{key}")
    return _with_examples(page, derived) if page else _look_up_in_text(derived, side, key.split())


def _with_examples(
    page: Page, derived: Derived, moves: dict[int, int] | None = None
) -> list[Entry]:
    """`moves` takes the page's places to those of the corpus."""
    entries = list(page.entries())
    for entry, numbers in zip(entries, page.numbers, strict=True):
        length, translation_length = int(numbers["length"]), int(numbers["translation_length"])
        examples: dict[tuple[str, str], Example] = {}
        for place, offset in zip(
            numbers["places"].tolist(), numbers["offsets"].tolist(), strict=True
        ):
            if place:
                place = moves[place] if moves else place
                example = derived.example(place, length, place + offset, translation_length)
                examples.setdefault((example.source, example.target), example)
        entry.examples = tuple(examples.values())
    return entries


def _look_up_in_text(derived: Derived, side: int, words: list[str]) -> list[Entry]:
    """Rank a unit that has no entry, on just the pairs that hold it."""
    places = derived.likely_places(side, words)
    places = places[places > 0][:_MAX_PAIRS].tolist()
    if not places:
        return []
    from wordweave.lexicon.candidates import LEAST_TRUST
    from wordweave.lexicon.groups import Groups
    from wordweave.lexicon.ranking import VoteRanking
    from wordweave.lexicon.rendering import Renderer
    from wordweave.lexicon.stream import Stream

    pairs, links, moves, size = [], [], {}, 0
    for place in places:
        pair, (start, _, end) = derived.pair_at(place)
        pairs.append(pair)
        links.append(derived.links.read(start, end))
        moves[size + place - start] = place
        size += end - start
    stream = Stream.of_pairs(pairs, derived.corpus.languages)
    stream.links[:-1] = np.concatenate(links)
    stream.links["trust"] = stream.links["trust"].clip(LEAST_TRUST)  # a doubtful answer beats none
    found = np.intersect1d(stream.places_of(side, words), list(moves))
    groups = Groups.of([(len(words), found)])
    pages = Renderer(stream).pages(groups, VoteRanking(stream)(groups, least=1))
    for lines, numbers in pages:
        return _with_examples(Page.of_lines(lines.decode(), numbers), derived, moves)
    return []
