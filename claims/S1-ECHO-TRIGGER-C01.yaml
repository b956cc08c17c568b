id: S1-ECHO-TRIGGER-C01
aliases: [s1_echo_trigger]
statement: >-
  With no transform flag and no labels for the gate, it learns from a row's tokens and a context token when to
  undo the mirror.
falsified_if: The gate picks the wrong route, or picks the right one just as well with half of the cue removed.
not_proved:
  - a trigger in natural language, since the cue is synthetic and never wrong
  - markers or contexts that were not seen in training
  - rows longer than four tokens
depends_on: [S1-ECHO-CANON-C01]
tags: [treeheap, echo, research]
expect: mixed  # the five declared seeds pass; the gate of one drawn seed did not learn
probe:
  function: ara_cli.probes.echo_trigger:run
  params:
    epochs: 80
    state_weight: 2.0
    entropy_weight: -0.1  # a bonus: without it the gate often saturates with a quarter of the cases wrong
    route_spread: 1.0  # of the first route logits; unlike routes give the gate a signal from the start
    context_matters: true  # false lets the marker alone tell the direction
  seeds: [1, 2, 3, 4, 5]
checks:
  # The bounds of S1-ECHO-CANON-C01; its 0.03 for the state is taken relative to the embeddings' variance.
  - {name: OOD exact, metric: ood_exact, min: 0.98}
  - {name: state is canonical, metric: state_error_relative, max: 0.03, role: mechanism}
  - {name: gate is right, metric: gate_accuracy, min: 0.98, role: mechanism}
  - {name: routes are sharp, metric: route_confidence, min: 0.95, role: mechanism}
  # Chance, within four standard errors of 1,024 rows.
  - {name: chance without context, metric: no_context_gate_accuracy, min: 0.4375, max: 0.5625, role: control}
  - {name: chance without marker, metric: no_marker_gate_accuracy, min: 0.4375, max: 0.5625, role: control}
  - {name: OOD pairs unseen, metric: ood_pairs_trained, equals: 0, role: sanity}
