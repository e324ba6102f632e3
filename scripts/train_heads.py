"""Train the heads that ship with wordweave, in about twenty minutes on two cores.

Both learn from the en-cs and ja-en gold. `fast` also learns from `best`, on FLORES in six
languages. The XL-WA development sets only help to choose the threshold. No test set is read.
"""

import argparse
from pathlib import Path
from random import Random

import numpy as np
import torch

from wordweave import Aligner, read_pairs
from wordweave.alignment import score
from wordweave.alignment.head import SHIPPED, Description
from wordweave.alignment.learning.examples import Example, joined, spoiled
from wordweave.alignment.learning.fitting import (
    Recipe,
    find_centre,
    fit,
    fit_pair_score,
    predict,
    prepare,
)
from wordweave.alignment.learning.network import Network
from wordweave.alignment.learning.storing import save_head
from wordweave.encoders import Checkpoint, Encoder
from wordweave.formats import read_gold

LAYERS = [0, 2, 4, 6]
RECIPE = Recipe(epochs=5, rate=6e-3, meaning_rate=3e-4)
HELD_BACK = 100
TAUGHT_PAIRS = 400
CREDIT = (
    "Czech-English manual word alignments (Mareček 2008, CC BY-SA 4.0) and the alignments of the "
    "Kyoto Free Translation Task (Neubig 2011, CC BY-SA 3.0)"
)
TAUGHT_CREDIT = ", and FLORES devtest (CC BY-SA 4.0), model-labelled by the head of best"


def split_gold(path):
    gold = [pair for pair in read_gold(path) if not pair.stray_links()]
    Random(0).shuffle(gold)
    return gold[HELD_BACK:], gold[:HELD_BACK]


def taught_examples(data):
    """Other sentences in each language, labelled with the probabilities of `best`."""
    teacher, examples = Aligner("best"), []
    for path in sorted((data / "mt-test").glob("*.tsv.xz")):
        pairs = Random(path.name).sample(list(read_pairs(path)), TAUGHT_PAIRS)
        examples += [
            Example(each.source.words, each.target.words, each.probabilities)
            for each in teacher.align_many(pairs)
        ]
    return examples


def choose_threshold(network, encoder, development):
    """The threshold with the lowest mean AER over the development sets."""
    thresholds, rates = np.arange(0.25, 0.61, 0.05).round(2), []
    for name, gold in development.items():
        lessons = prepare(network, encoder, list(map(Example.of, gold)))
        matrices = [predict(network, lesson).numpy() for lesson in lessons]
        links = ([map(tuple, np.argwhere(m > least)) for m in matrices] for least in thresholds)
        rates.append([score(gold, predicted).aer for predicted in links])
        print(f"{name:>16}", np.round(rates[-1], 1))
    print(f"{'mean':>16}", np.mean(rates, axis=0).round(2), "at", thresholds, flush=True)
    return float(thresholds[np.mean(rates, axis=0).argmin()])


def train(preset, data):
    torch.manual_seed(0)
    random, checkpoint = Random(0), Checkpoint.find(preset)
    encoder = Encoder(checkpoint, LAYERS, "int8")
    network = Network(len(LAYERS), checkpoint.config["hidden_size"])
    splits = {name: split_gold(data / "gold" / f"{name}.tsv") for name in ("en-cs", "ja-en")}
    czech, japanese = (list(map(Example.of, gold)) for gold, _ in splits.values())
    taught = taught_examples(data) if preset == "fast" else []

    # Japanese counts twice: it is the only gold whose word order is far from English.
    mixed = czech + 2 * japanese + taught
    others = czech + taught + joined(mixed, 120, random) + spoiled(mixed, 450, random)
    find_centre(network, encoder, mixed)
    fit(
        network, prepare(network, encoder, others) + 2 * prepare(network, encoder, japanese), RECIPE
    )

    development = {name: held_back for name, (_, held_back) in splits.items()}
    good = [Example.of(pair) for gold in development.values() for pair in gold]
    development |= {path.stem: read_gold(path) for path in sorted(data.glob("gold/xlwa-dev*"))}
    kinds = (prepare(network, encoder, kind) for kind in (good, spoiled(good, 300, random)))
    description = Description(
        encoder=checkpoint.name,
        revision=checkpoint.revision,
        fingerprint=checkpoint.fingerprint,
        layers=LAYERS,
        threshold=choose_threshold(network, encoder, development),
        score_weights=fit_pair_score(network, *kinds),
        trained_on=CREDIT + (TAUGHT_CREDIT if taught else ""),
    )
    (SHIPPED / preset).mkdir(parents=True, exist_ok=True)
    save_head(network, description, SHIPPED / preset)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds gold/ and mt-test/")
    parser.add_argument("presets", nargs="*", default=["best", "fast"])
    options = parser.parse_args()
    for preset in options.presets:
        train(preset, options.data)
