"""Changes to an encoded example that imitate languages for which there is no gold."""

import numpy as np

from wordweave.alignment.learning.fitting import EncodedExample
from wordweave.encoders import Encoded


def distort(example, random):
    source, target, labels = example
    if random.random() < 0.3:
        source, target, labels = target, source, labels.T
    # Each target word as its spelling, its subwords' states and its column of labels.
    words = list(
        zip(target.words, np.split(target.states, target.bounds[1:-1]), labels.T, strict=True)
    )
    if random.random() < 0.5:
        words = compound(words, random)
    if random.random() < 0.2:
        words = reorder(words, random)
    spellings, states, columns = zip(*words, strict=True)
    bounds, states = np.cumsum([0, *map(len, states)]), np.concatenate(states)
    if random.random() < 0.5:
        states = blur(states, random)
    target = Encoded(spellings, np.arange(len(words)), bounds, states)
    return EncodedExample(source, target, np.stack(columns, axis=1))


def compound(words, random):
    """Some neighbours become one word, as in German or Turkish."""
    merged = words[:1]
    for spelling, states, column in words[1:]:
        if (merged[-1][0] + spelling).isalpha() and random.random() < 0.13:
            first, first_states, first_column = merged.pop()
            spelling, states = first + spelling, np.concatenate([first_states, states])
            both = np.stack([first_column, column])
            column = np.where(both.max(axis=0) > 0, both.max(axis=0), both.min(axis=0))
        merged.append((spelling, states, column))
    return merged


def reorder(words, random):
    """Some stretches change places."""
    words = list(words)
    for _ in range(len(words) // 8 + (len(words) > 5)):
        start, middle, end = np.sort(random.choice(len(words), 3, replace=False))
        words[start:end] = words[middle:end] + words[start:middle]
    return words


def blur(states, random):
    """Each state is mixed with another, as if the encoder knew the language less well."""
    share = 0.9 * random.random((len(states), 1, 1), np.float32)
    return (1 - share) * states + share * states[random.integers(len(states), size=len(states))]
