# The first attempt that SPR-041 of the TreeHeap lab describes: the checks of S1-ECHO-CANON-C01, without
# its state and entropy losses. The article gives no figures for it.
id: S1-ECHO-CE-ONLY-C01
aliases: [s1_echo_ce_only]
statement: Cross-entropy on the tokens is enough to make the gate bring a mirrored row to the canonical state.
falsified_if: The tokens come out right from a state that is not canonical.
not_proved:
  - that cross-entropy falls short with other optimisers
  - that it falls short with other sizes or longer training
depends_on: [S1-KERNEL-MIRROR-C01]
tags: [treeheap, echo, reproduction]
expect: misdirected
probe:
  function: ara_cli.probes.echo_inverse_gate:run
  params:
    epochs: 80
    held_out: 16  # tokens kept from each slot in training; 0 makes the OOD rows a random split
    state_weight: 0.0
    entropy_weight: 0.0
    freeze_gate: false
    mirror_share: 0.5
  seeds: [1, 2, 3, 4, 5]
checks:
  - {name: OOD exact, metric: ood_exact, min: 0.98}
  - {name: state is canonical, metric: state_mse, max: 0.03, role: mechanism}
  - {name: routes point right, metric: route_argmax_ok, min: 1.0, role: mechanism}
  - {name: routes are sharp, metric: route_confidence, min: 0.95, role: mechanism}
  - {name: identity gate, metric: identity_gate, min: 0.75, role: mechanism}
  - {name: mirror gate, metric: mirror_gate, min: 0.75, role: mechanism}
  - {name: one route fails, metric: baseline_ood_exact, max: 0.65, role: control}
  - {name: baseline trained, metric: baseline_loss_drop, min: 0.1, role: sanity}
  - {name: OOD pairs unseen, metric: ood_pairs_trained, equals: 0, role: sanity}
