id: S1-ECHO-TRIGGER-C02
aliases: [s1_echo_cue]
statement: >-
  With an entropy bonus of 0.5, a gate with no flag and no labels learns on every seed when to undo the mirror
  of four tokens, from a marker and a context token, and it takes a gate to read new rows.
falsified_if: >-
  The gate picks the wrong route on some seed, or the right one with half of the cue removed, or a flat network
  reads the OOD rows as well.
not_proved:
  - a trigger in natural language, since the cue is synthetic and never wrong
  - markers or contexts that were not seen in training, or longer rows
depends_on: [S1-ECHO-CANON-C01]
tags: [treeheap, echo, research]
expect: inconclusive  # the gate learns on every seed, and a flat network reads the rows too
probe:
  function: ara_cli.probes.echo_cue:run
  params:
    flat: false
    marker: true
    context: true
    context_matters: true  # false lets the marker alone tell the direction
    held_out: 16
    epochs: 80
    rate: 0.005
    state_weight: 2.0
    entropy_weight: -0.5  # at the -0.1 of S1-ECHO-TRIGGER-C01 the gate saturates on some seeds
  matrix:
    model:
      gate: {}
      no_context: {context: false}
      no_marker: {marker: false}
      flat: {flat: true}
  seeds: 1-10
checks:
  # The bounds of S1-ECHO-TRIGGER-C01.
  - {name: OOD exact, metric: ood_exact, where: {model: gate}, min: 0.98}
  - {name: state is canonical, metric: state_error_relative, where: {model: gate}, max: 0.03, role: mechanism}
  - {name: gate is right, metric: gate_accuracy, where: {model: gate}, min: 0.98, role: mechanism}
  - {name: routes are sharp, metric: route_confidence, where: {model: gate}, min: 0.95, role: mechanism}
  # Chance, within four standard errors of 1,024 rows.
  - {name: chance without context, metric: gate_accuracy, where: {model: no_context}, min: 0.4375, max: 0.5625, role: control}
  - {name: chance without marker, metric: gate_accuracy, where: {model: no_marker}, min: 0.4375, max: 0.5625, role: control}
  - {name: flat network fails, metric: ood_exact, where: {model: flat}, below: 0.98, role: control}
  - {name: trained, metric: token_accuracy, min: 0.25, role: sanity}  # a guess scores 1 in 72
  - {name: OOD pairs unseen, metric: ood_pairs_trained, equals: 0, role: sanity}
