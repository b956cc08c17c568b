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
    router: flag
    epochs: 80
    rate: 0.02
    state_weight: 2.0
    entropy_weight: 0.02
    held_out: 16  # tokens kept from each slot in training; 0 makes the OOD rows a random split
    mirror_share: 0.5
    telltale: false  # true lets the tokens give the flag away
  matrix:
    model:
      gate: {}
      # The settings with which such a gate does learn, where the tokens hold a cue.
      no_flag: {router: tokens, rate: 0.005, state_weight: 2.0, entropy_weight: -0.5}
      one_route: {router: single, state_weight: 0.0, entropy_weight: 0.0}
  seeds: 1-5
checks:
  - {name: OOD exact, metric: ood_exact, where: {model: gate}, min: 0.98, reference: 1.0}
  - {name: state is canonical, metric: state_mse, where: {model: gate}, max: 0.03, reference: 0.000989, role: mechanism}
  - {name: routes point right, metric: route_argmax_ok, where: {model: gate}, min: 1.0, reference: 1.0, role: mechanism}
  - {name: routes are sharp, metric: route_confidence, where: {model: gate}, min: 0.95, role: mechanism}
  - {name: identity gate, metric: identity_gate, where: {model: gate}, min: 0.75, reference: 0.999794, role: mechanism}
  - {name: mirror gate, metric: mirror_gate, where: {model: gate}, min: 0.75, reference: 0.999784, role: mechanism}
  # Chance, and four standard errors of 1,024 rows.
  - {name: chance without the flag, metric: ood_exact, where: {model: no_flag}, max: 0.5625, role: control}
  - {name: trained, metric: token_accuracy, min: 0.25, role: sanity}  # a guess scores 1 in 64
  - {name: OOD pairs unseen, metric: ood_pairs_trained, equals: 0, role: sanity}
  # The published baseline. It is no control: one route cannot be right on more than half of the rows.
  - {name: one route fails, metric: ood_exact, where: {model: one_route}, max: 0.65, reference: 0.21875, role: sanity}
