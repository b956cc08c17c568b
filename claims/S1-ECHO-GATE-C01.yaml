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
notes: >-
  The state check fails by definition: the state is what the read kernel puts out, and it is compared with the
  unmirrored input. S1-ECHO-CE-ONLY-C01 is the case in which the measurement decides.
depends_on: [S1-KERNEL-MIRROR-C01]
tags: [treeheap, echo, reproduction]
expect: misdirected
probe:
  function: ara_cli.probes.echo_entry_gate:run
  params:
    router: flag
    epochs: 80
    rate: 0.02
    state_weight: 0.0  # above 0, pulls the state towards the target, mirrored or not
    entropy_weight: 0.0
    held_out: 16  # tokens kept from each slot in training; 0 makes the OOD rows a random split
    mirror_share: 0.5
    telltale: false  # true lets the tokens give the flag away
  matrix:
    model:
      gate: {}
      # The settings with which such a gate does learn, where the tokens hold a cue.
      no_flag: {router: tokens, rate: 0.005, state_weight: 2.0, entropy_weight: -0.5}
  seeds: 1-5
checks:
  - {name: OOD exact, metric: ood_exact, where: {model: gate}, min: 0.98}
  - {name: state is canonical, metric: state_mse, where: {model: gate}, max: 0.03, role: mechanism}
  - {name: routes point right, metric: route_argmax_ok, where: {model: gate}, min: 1.0, role: mechanism}
  - {name: identity gate, metric: identity_gate, where: {model: gate}, min: 0.75, role: mechanism}
  - {name: mirror gate, metric: mirror_gate, where: {model: gate}, min: 0.75, role: mechanism}
  # Chance, and four standard errors of 1,024 rows.
  - {name: chance without the flag, metric: ood_exact, where: {model: no_flag}, max: 0.5625, role: control}
  - {name: trained, metric: token_accuracy, min: 0.25, role: sanity}  # a guess scores 1 in 64
  - {name: OOD pairs unseen, metric: ood_pairs_trained, equals: 0, role: sanity}
