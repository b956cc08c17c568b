# Sizes, bounds and reference figures are those of SPR-041 of the TreeHeap lab.
id: S1-ECHO-CANON-C01
aliases: [s1_echo_inverse_gate]
statement: >-
  Told whether a row is mirrored, a gate learns to undo the mirror, so that the state is canonical and one
  decoder reads every row.
falsified_if: The tokens come out wrong, or come out right from a state that is not canonical.
not_proved:
  - deciding when to invert, since the flag is given
  - undoing as opposed to applying again, since a mirror is its own inverse
  - rows longer than four tokens, meaning, or translation
  - an advantage over a Transformer
depends_on: [S1-KERNEL-MIRROR-C01]
tags: [treeheap, echo, reproduction]
probe:
  function: ara_cli.probes.echo_inverse_gate:run
  params:
    epochs: 80
    held_out: 16  # tokens kept from each slot in training; 0 makes the OOD rows a random split
    state_weight: 2.0
    entropy_weight: 0.02
    freeze_gate: false
    mirror_share: 0.5
  seeds: [1, 2, 3, 4, 5]
checks:
  - {name: OOD exact, metric: ood_exact, min: 0.98, reference: 1.0}
  - {name: state is canonical, metric: state_mse, max: 0.03, reference: 0.000989, role: mechanism}
  - {name: routes point right, metric: route_argmax_ok, min: 1.0, reference: 1.0, role: mechanism}
  - {name: routes are sharp, metric: route_confidence, min: 0.95, role: mechanism}
  - {name: identity gate, metric: identity_gate, min: 0.75, reference: 0.999794, role: mechanism}
  - {name: mirror gate, metric: mirror_gate, min: 0.75, reference: 0.999784, role: mechanism}
  - {name: one route fails, metric: baseline_ood_exact, max: 0.65, reference: 0.21875, role: control}
  - {name: baseline trained, metric: baseline_loss_drop, min: 0.1, role: sanity}
  - {name: OOD pairs unseen, metric: ood_pairs_trained, equals: 0, role: sanity}
