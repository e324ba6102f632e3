import random
from typing import NamedTuple

import pytest

from wordweave import Lexicon


class Planted(NamedTuple):
    """A made-up pair of languages, whose dictionary is known."""

    dictionary: dict[str, str]

    def pairs(self, count, seed=0, noise=0.0):
        rng, units = random.Random(seed), list(self.dictionary)
        weights = [1 / (rank + 20) for rank in range(len(units))]

        def sentence():
            return rng.choices(units, weights, k=rng.randint(3, 9))

        pairs = []
        for _ in range(count):
            source = sentence()
            target = [self.dictionary[u] for u in (sentence() if rng.random() < noise else source)]
            if rng.random() < 0.5:
                at = rng.randrange(len(target) - 1)
                target[at : at + 2] = target[at + 1], target[at]
            pairs.append((" ".join(source) + ".", " ".join(target) + "."))
        return pairs

    def recovered(self, lexicon, languages=("en", "xx")):
        best = {}
        for entry in lexicon.entries(languages, min_confidence=0):
            best.setdefault(entry.unit, entry.translation)
        right = sum(best.get(unit) == answer for unit, answer in self.dictionary.items())
        return right / len(self.dictionary)


@pytest.fixture(scope="session")
def plant():
    """Languages with the same English side. One unit in five has several words on a side."""

    def language(seed):
        sides = []
        for rng, letters in ((random.Random(0), "bdfgaei"), (random.Random(seed), "klmnrou")):
            sizes = rng.choices([1, 2, 3], [16, 3, 1], k=200)
            words = (["".join(rng.choices(letters, k=7)) for _ in range(size)] for size in sizes)
            sides.append(list(map(" ".join, words)))
        return Planted(dict(zip(*sides, strict=True)))

    return language


@pytest.fixture(scope="session")
def planted(plant):
    return plant(1)


@pytest.fixture
def lexicon(tmp_path):
    with Lexicon(tmp_path / "test.lexicon") as opened:
        yield opened


@pytest.fixture(scope="session")
def mined(tmp_path_factory, planted):
    """For tests that only read."""
    with Lexicon(tmp_path_factory.mktemp("mined") / "test.lexicon") as opened:
        opened.add(planted.pairs(3000), ("en", "xx"))
        yield opened


@pytest.fixture(scope="session")
def everything():
    def entries(lexicon, languages=("en", "xx")):
        both = (languages, languages[::-1])
        return [list(lexicon.entries(way, min_confidence=0)) for way in both]

    return entries


@pytest.fixture(scope="session")
def papers_example():
    return [
        ("There may be a calculation error in the report.", "În raport pot fi erori de calcul."),
        ("Each calculation error is costly.", "Aceste erori de calcul sunt scumpe la final."),
        ("We found a calculation error on Monday.", "Luni am dat de erori de calcul la birou."),
        ("A calculation error is rare here.", "Aici sunt rare astfel de erori de calcul."),
    ]
