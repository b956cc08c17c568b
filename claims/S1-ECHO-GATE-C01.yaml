# The design that SPR-041 of the TreeHeap lab withdrew, under the state check of the corrected one.
id: S1-ECHO-GATE-C01
aliases: [s1_echo_entry_gate]
statement: >-
  A task flag that picks an identity or a mirror read kernel solves the echo, and does so from a canonical
  state.
falsified_if: The tokens come out right from a state that is not canonical.
not_proved:
  - that choosing a read kernel is worse at any task
  - undoing as opposed to applying again, since a mirror is its own inverse
depends_on: [S1-KERNEL-MIRROR-C01]
tags: [treeheap, echo, reproduction]
expect: misdirected
probe:
  function: ara_cli.probes.echo_entry_gate:run
  params:
    epochs: 80
    held_out: 16  # tokens kept from each slot in training; 0 makes the OOD rows a random split
    state_weight: 0.0  # above 0, pulls the state towards the target, mirrored or not
    entropy_weight: 0.0
    freeze_gate: false
    mirror_share: 0.5
  seeds: [1, 2, 3, 4, 5]
checks:
  - {name: OOD exact, metric: ood_exact, min: 0.98, reference: 1.0}
  - {name: state is canonical, metric: state_mse, max: 0.03, role: mechanism}
  - {name: routes point right, metric: route_argmax_ok, min: 1.0, role: mechanism}
  - {name: identity gate, metric: identity_gate, min: 0.75, role: mechanism}
  - {name: mirror gate, metric: mirror_gate, min: 0.75, role: mechanism}
  - {name: one route fails, metric: baseline_ood_exact, max: 0.65, role: control}
  - {name: baseline trained, metric: baseline_loss_drop, min: 0.1, role: sanity}
  - {name: OOD pairs unseen, metric: ood_pairs_trained, equals: 0, role: sanity}
