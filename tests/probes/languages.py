"""Made-up parallel text in the corpus's format, so that no test needs the download. A word is a letter."""

import random
from string import ascii_lowercase as LETTERS

PAIRS = 2200


def word_for_word(words, swapped=()):
    """The target repeats the source, with the two words that start at each index in `swapped` exchanged."""
    order = list(range(len(words)))
    for at in swapped:
        order[at : at + 2] = at + 1, at
    target = [words[index] + "o" for index in order]
    return words, target, [f"{index}-{place}" for place, index in enumerate(order)]


def walks(draw):
    """Each letter is a few steps round the alphabet from the last, so neighbours tell the direction."""
    at = draw.randrange(26)
    words = [LETTERS[(at := at + draw.choice([3, 7, 11])) % 26] for _ in range(24)]
    return words, words, ["0-0"]


def rising(draw):
    """In alphabetical order, so that any two letters tell the direction."""
    words = sorted(draw.sample(LETTERS, 21))
    return words, words, ["0-0"]


def directionless(draw):
    words = draw.choices(LETTERS, k=24)
    return words, words, ["0-0"]


def triggered(draw, chance=1.0):
    """A vowel on a left leaf changes places with its sibling."""
    words = draw.choices(LETTERS, k=draw.choice([4, 6, 8]))
    vowels = [at for at in range(0, len(words), 2) if words[at] in "aeiou"]
    return word_for_word(words, [at for at in vowels if draw.random() < chance])


def seldom_triggered(draw):
    return triggered(draw, chance=0.25)


def two_styles(draw):
    """A sentence from the late letters swaps all its pairs, so its bag of words tells all."""
    late = draw.random() < 0.5
    words = draw.choices(LETTERS[13:] if late else LETTERS[:13], k=draw.choice([4, 6, 8]))
    return word_for_word(words, range(0, len(words), 2) if late else ())


def fixed_order(draw):
    """Nothing is ever reordered, and a bag of words gives the order."""
    return word_for_word(sorted(draw.sample(LETTERS[:20], 4)))


def unrelated(draw):
    return draw.choices(LETTERS, k=4), draw.choices(LETTERS[:8], k=5), ["0-0"]


def stock_phrases(draw):
    """Every sentence is one of three phrases and a tag, so a test sentence has a near twin in training."""
    phrase = draw.choice(["aaaaaa", "bbbbbb", "cccccc"])
    source_tag, target_tag = (draw.choices(LETTERS[3:], k=3) for _ in range(2))
    return [*phrase, *source_tag], [phrase * 3, phrase * 4, "".join(target_tag)], ["0-0"]


def write(language, path):
    draw = random.Random(0)
    lines = [" ".join(part) for _ in range(PAIRS) for part in language(draw)]
    path.write_text("\r\n".join(lines) + "\r\n", encoding="latin-1")
    return str(path)
