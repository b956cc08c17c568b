# The first attempt that SPR-041 of the TreeHeap lab describes: the checks of S1-ECHO-CANON-C01, without
# its state and entropy losses. The article gives no figures for it.
id: S1-ECHO-CE-ONLY-C01
aliases: [s1_echo_ce_only]
statement: >-
  At the published Adam rate, cross-entropy on the tokens is enough to make the gate bring a mirrored row to
  the canonical state.
falsified_if: The tokens come out right from a state that is not canonical.
not_proved:
  - that cross-entropy falls short at other rates, which S1-ECHO-LOSS-C01 tries
  - that it falls short with other optimisers or sizes
depends_on: [S1-KERNEL-MIRROR-C01]
tags: [treeheap, echo, reproduction]
expect: misdirected
probe:
  function: ara_cli.probes.echo_inverse_gate:run
  params:
    router: flag
    epochs: 80
    rate: 0.02
    state_weight: 0.0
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
  - {name: routes are sharp, metric: route_confidence, where: {model: gate}, min: 0.95, role: mechanism}
  - {name: identity gate, metric: identity_gate, where: {model: gate}, min: 0.75, role: mechanism}
  - {name: mirror gate, metric: mirror_gate, where: {model: gate}, min: 0.75, role: mechanism}
  # Chance, and four standard errors of 1,024 rows.
  - {name: chance without the flag, metric: ood_exact, where: {model: no_flag}, max: 0.5625, role: control}
  - {name: trained, metric: token_accuracy, min: 0.25, role: sanity}  # a guess scores 1 in 64
  - {name: OOD pairs unseen, metric: ood_pairs_trained, equals: 0, role: sanity}
