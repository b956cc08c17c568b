"""Data, routes and measurements of the echo experiments, on cases whose answer is known."""

import math

import pytest
import torch

from ara_cli.probes import echo_denoise, echo_forest, echo_subheap
from ara_cli.probes.treeheap.corpus import clauses, read_documents
from ara_cli.probes.treeheap.echo import Echo, echo_loss, hits, state_scores
from ara_cli.probes.treeheap.forest import Forest, own_losses
from ara_cli.probes.treeheap.gate import FlagGate
from ara_cli.probes.treeheap.routes import GatedRoutes, OneRoute, choose, flag_scores
from ara_cli.probes.treeheap.rows import Rows, flagged_rows, shared_rows
from ara_cli.probes.treeheap.shift import draw_splits, draw_tokens, shared_pairs

IDENTITY, MIRROR = torch.eye(4), torch.eye(4).flip(0)


def sharp_router(routes, gate):
    router = GatedRoutes(FlagGate(), leaves=4)
    router.logits.data, router.gate.logits.data = 50 * torch.stack(routes), 50 * gate
    return router


def test_an_epoch_holds_every_row_once_with_its_own_target_and_cue():
    numbers = torch.arange(10)
    batches = list(Rows(numbers, numbers + 10, numbers + 20).batches(4))
    observed, target, cue = (torch.cat(column) for column in zip(*batches, strict=True))
    assert [len(batch.cue) for batch in batches] == [4, 4, 2]
    assert sorted(observed.tolist()) == numbers.tolist() != observed.tolist()
    assert torch.equal(target, observed + 10) and torch.equal(cue, observed + 20)


def test_ood_rows_use_known_tokens_in_new_slots_only():
    training, test, ood = map(flagged_rows, draw_splits(held_out=16))
    assert shared_pairs(training, ood) == 0
    assert shared_pairs(training, test) == 4 * 48
    assert len(training.target.unique()) == 64


@pytest.mark.parametrize("ood", [False, True])
def test_tokens_do_not_give_the_direction_away(ood):
    slots = [set(tokens.tolist()) for tokens in draw_tokens(4096, 16, ood=ood).T]
    assert slots == slots[::-1]


def test_shared_rows_compares_whole_rows():
    assert shared_rows(torch.tensor([[1, 2], [3, 4], [3, 4]]), torch.tensor([[2, 1], [3, 4]])) == 1


def test_entropy_is_in_nats_and_survives_saturation():
    assert choose(torch.zeros(3, 4))[1].item() == pytest.approx(math.log(4))
    assert choose(torch.tensor([[0.0, 1000.0]]))[1].item() == 0


@pytest.mark.parametrize(
    ("routes", "gate", "gate_score"),
    [
        ([IDENTITY, MIRROR], torch.eye(2), 1),
        ([MIRROR, IDENTITY], torch.eye(2).flip(0), 1),
        ([MIRROR, IDENTITY], torch.eye(2), 0),
    ],
)
def test_either_route_may_be_the_mirror_but_the_gate_has_to_agree(routes, gate, gate_score):
    scores = flag_scores(sharp_router(routes, gate), flagged_rows(draw_tokens(64, 0)))
    assert scores == pytest.approx(
        {"route_argmax_ok": 1, "route_confidence": 1, "identity_gate": gate_score, "mirror_gate": gate_score}
    )


def test_the_relative_state_error_is_zero_when_canonical_and_ignores_scale():
    rows = flagged_rows(draw_tokens(512, 0))
    model = Echo(64, sharp_router([IDENTITY, MIRROR], torch.eye(2)))
    assert state_scores(model, model(rows)[0], rows.target)["state_mse"] == pytest.approx(0)

    before = state_scores(model, model.write(rows.observed), rows.target)
    model.embeddings.data *= 10
    after = state_scores(model, model.write(rows.observed), rows.target)
    assert after["state_mse"] == pytest.approx(100 * before["state_mse"], rel=1e-4)
    assert after["state_error_relative"] == pytest.approx(before["state_error_relative"], rel=1e-4)
    assert after["state_error_relative"] == pytest.approx(1, abs=0.15)  # half the rows, twice the variance


def test_padding_is_neither_trained_on_nor_scored():
    router = OneRoute(4)
    router.logits.data = 50 * IDENTITY
    model = Echo(8, router, padding=7)
    target = torch.tensor([[1, 2, 7, 7]])
    clean, littered = (Rows(row, target, torch.zeros(1)) for row in (target, torch.tensor([[1, 2, 3, 4]])))
    assert echo_loss(model, clean, 2.0).item() == pytest.approx(echo_loss(model, littered, 2.0).item())
    assert hits(model, littered)[0, 2:].all()


def test_the_right_swaps_at_the_nodes_undo_every_site():
    rows, swapped = echo_subheap.draw(512, echo_subheap.SITES)
    router = echo_subheap.NodeRoutes()
    router.local.logits.data = 50 * torch.stack([torch.eye(2), torch.eye(2).flip(0)])
    router.local.gate.forward = lambda rows: 50 * torch.stack([~swapped, swapped], dim=-1).float()
    assert torch.equal(rows.observed.gather(1, router(rows)[0].argmax(dim=-1)), rows.target)


def test_no_tree_learns_from_the_loss_of_another():
    slots = torch.arange(8)
    rows = echo_forest.draw(256, echo_forest.TRAINED, torch.stack([slots, slots.flip(0), slots.roll(3)]))
    model = Echo(64, Forest())

    def gradients():
        names, parameters = zip(*model.named_parameters(), strict=True)
        return dict(
            zip(names, torch.autograd.grad(own_losses(model, rows, 2.0, 0.02), parameters), strict=True)
        )

    before = gradients()
    for parameter in [model.decoder.weight, model.router.compose, model.router.time.route]:
        parameter.data += torch.randn_like(parameter)
    after = gradients()
    unchanged = {name for name in before if torch.equal(before[name], after[name])}
    assert unchanged == {"embeddings", "router.mirror.route", "router.mirror.trigger"}


def test_the_posterior_is_bayes_rule():
    book, channel = torch.tensor([[0, 0, 0, 0], [1, 1, 1, 1]]), echo_denoise.noise_channel(2)
    mask = 2
    beliefs = echo_denoise.posterior(torch.tensor([[mask] * 4, [0, mask, mask, mask]]), book, channel)
    assert channel.sum(dim=1).tolist() == pytest.approx([1, 1])
    assert beliefs[:, 3, 0].tolist() == pytest.approx([0.5, 0.7 / (0.7 + 0.1)])


@pytest.mark.parametrize(("text", "documents"), [("a\nb\n\nc\n", ["a\nb", "c"]), ("甲\n乙\n", ["甲", "乙"])])
def test_a_file_is_split_at_blank_lines_or_else_into_lines(tmp_path, text, documents):
    (tmp_path / "corpus.txt").write_text(text, encoding="utf-8")
    assert read_documents(str(tmp_path / "corpus.txt")) == documents


def test_clauses_are_distinct_and_hold_a_letter():
    assert clauses(["One,\n two  words.\n\n*****", "One, 3.14 x"]) == ["3.14 x", "One,", "two words."]
