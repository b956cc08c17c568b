"""The corpus, swaps and measures of the experiments on real language, on cases with a known answer."""

import hashlib
import os

import pytest
import torch
from scipy.stats import mannwhitneyu

from ara_cli.probes import echo_text, echo_walk, fetch_corpus, reorder, translate
from ara_cli.probes.treeheap.encoders import WIDTH
from ara_cli.probes.treeheap.fold import Fold
from ara_cli.probes.treeheap.heap import subheap
from ara_cli.probes.treeheap.mirror import leaf_mirror
from ara_cli.probes.treeheap.parallel import BLOCK, PADDING, Pair, filled, padded, read_corpus
from ara_cli.probes.treeheap.rows import Rows
from ara_cli.probes.treeheap.scores import auc
from ara_cli.probes.treeheap.swaps import leaf_routes


def test_whole_blocks_are_held_out_and_no_sentence_is_used_twice(tmp_path):
    pairs = [(f"Grüße {number}", f"greetings {number}") for number in range(10 * BLOCK)]
    pairs[-1] = "grüße 0", "something else"
    pairs[-2] = "etwas anderes", "Greetings 1"
    (tmp_path / "pairs").write_text("".join(f"{a}\r\n{b}\r\n0-0\r\n" for a, b in pairs), encoding="latin-1")
    corpus = read_corpus(str(tmp_path / "pairs"))
    assert [pair.source for pair in corpus.test] == [f"grüße {n}" for n in range(9 * BLOCK, 10 * BLOCK - 2)]
    assert (len(corpus.training), len(corpus.validation)) == (8 * BLOCK, BLOCK)


@pytest.mark.parametrize(
    ("content", "cause"),
    [(None, "fetch it with"), ("a\nb\n", "a pair takes three"), ("a\nb\n0-0\n", "too small")],
)
def test_a_corpus_that_cannot_be_used_says_why(tmp_path, content, cause):
    if content:
        (tmp_path / "pairs").write_text(content)
    with pytest.raises((FileNotFoundError, ValueError), match=cause):
        read_corpus(str(tmp_path / "pairs"))


@pytest.fixture
def package(tmp_path, monkeypatch):
    """A stand-in for micromamba, whose package holds the words "the text"."""
    script = tmp_path / "micromamba"
    script.write_text(
        '#!/bin/sh\nuntil [ "$1" = --prefix ]; do shift; done\n'
        f'file="$2/{fetch_corpus.IN_PACKAGE}"; mkdir -p "${{file%/*}}"; printf "the text" > "$file"\n'
    )
    script.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
    monkeypatch.chdir(tmp_path)


def test_the_pinned_text_is_fetched_and_nothing_else_is_left(package, monkeypatch):
    monkeypatch.setattr(fetch_corpus, "SHA256", hashlib.sha256(b"the text").hexdigest())
    fetch_corpus.main()
    assert list(fetch_corpus.CORPUS.parent.iterdir()) == [fetch_corpus.CORPUS]
    assert fetch_corpus.CORPUS.read_text() == "the text"


def test_any_other_text_is_refused_and_never_overwritten(package):
    with pytest.raises(SystemExit, match="does not hold the pinned text"):
        fetch_corpus.main()
    assert not any(fetch_corpus.CORPUS.parent.iterdir())
    fetch_corpus.CORPUS.write_text("mine")
    with pytest.raises(SystemExit, match="is not the pinned text"):
        fetch_corpus.main()
    assert fetch_corpus.CORPUS.read_text() == "mine"


def test_the_specs_pin_the_text_that_is_fetched(bundled):
    checks = [check for claim, _ in bundled.values() for check in claim.checks]
    assert {check.equals for check in checks if check.metric == "corpus"} == {fetch_corpus.SHA256[:12]}


def test_swaps_move_leaves_as_the_mirror_does():
    sites = [*echo_walk.TRAINED, *echo_walk.HELD_OUT]
    swaps = torch.tensor([[float(node in subheap(*site)) for node in range(15)] for site in sites])
    assert leaf_routes(swaps).argmax(dim=-1).tolist() == [leaf_mirror(4, *site) for site in sites]
    soft = leaf_routes(torch.rand(4, 15))
    torch.testing.assert_close(soft.sum(dim=1), torch.ones(4, 16))


def test_a_walk_has_no_ranking():
    walks = echo_walk.draw_walks(512)
    before = {(first, second) for walk in walks.tolist() for first in walk[:8] for second in walk[8:]}
    assert (
        sum((second, first) in before for first, second in before) > len(before) / 2
    )  # a ranking would give none


def test_only_the_text_is_reversed():
    rows = echo_text.reverse_some(padded([[5, 6, 7]], 16), reversed_share=1)
    assert rows.observed.tolist() == [[7, 6, 5] + [PADDING] * 13]


def test_a_fold_that_always_swaps_gives_the_mirrored_sentences_unswapped_root():
    fold, leaves, full = Fold(8, 16), torch.randn(2, 16, 8), torch.ones(2, 16, dtype=torch.bool)
    fold.gate[-1].bias.data.fill_(100)
    swapped, unswapped = (fold(leaves, full, swapping=swapping).states[:, 0] for swapping in (True, False))
    torch.testing.assert_close(swapped, fold(leaves.flip(1), full, swapping=False).states[:, 0])
    assert not torch.allclose(swapped, unswapped, atol=1e-2)


@pytest.mark.parametrize("name", ["fold", "frozen", "bag", "transformer"])
def test_no_encoder_reads_the_padding_and_only_the_bag_ignores_order(name):
    encoder, words, full = (
        translate.build_encoder(name),
        torch.randn(1, 16, WIDTH),
        torch.arange(16)[None] < 5,
    )

    def summary(words):
        memory, used = encoder(words, full)
        return memory[used].square().mean(dim=0)

    littered = torch.where(full[..., None], words, torch.randn_like(words))
    torch.testing.assert_close(summary(littered), summary(words))
    reordered = words[:, [1, 0, *range(2, 16)]]
    assert torch.allclose(summary(reordered), summary(words), atol=1e-5) == (name == "bag")


def test_alignments_tell_each_node_which_pairs_cross():
    # "ich habe es gesehen": "I have seen it". The fifth word has no counterpart.
    places = reorder.english_places([Pair("", "", "0-0 1-1 2-3 3-2")])
    counts = reorder.pair_counts(places)
    assert {node: pairs for node, pairs in enumerate(counts[0].tolist()) if any(pairs)} == {
        3: [4, 0], 7: [1, 0], 8: [0, 1],
    }  # fmt: skip
    wanted = reorder.should_swap(counts)
    assert reorder.english_order(torch.zeros_like(wanted), places) == 5 / 6
    assert reorder.english_order(wanted, places) == 1
    assert reorder.english_order(~wanted, places) == 0


def test_shuffling_keeps_each_sentences_length():
    lengths = torch.randint(2, 16, (64,))
    leaves = torch.where(torch.arange(16) < lengths[:, None], torch.arange(16) + 3, PADDING)[..., None]
    rows = Rows(leaves, lengths, torch.arange(64))
    words, labels = reorder.shuffle_words(rows), reorder.shuffle_labels(rows)
    assert torch.equal(filled(words.observed), filled(leaves)) and not torch.equal(words.observed, leaves)
    assert torch.equal(filled(labels.observed).sum(dim=1), labels.target)


def test_auc_agrees_with_the_rank_sum_test_ties_included():
    scores, labels = torch.randint(5, (200,)).float(), torch.rand(200) < 0.3
    pairs = int(labels.sum()) * int((~labels).sum())
    assert auc(scores, labels) == pytest.approx(
        mannwhitneyu(scores[labels], scores[~labels]).statistic / pairs
    )


def test_word_order_counts_pairs_of_words_that_both_sentences_hold_once():
    assert translate.word_order(["a c b x the the"], ["the a b c"]) == 2 / 3
