id: S1-FOREST-C01
aliases: [s1_forest]
statement: >-
  Separate parameter trees (write, read, compose, mirror, time), each with its own loss, learn to undo mirrors
  and time-phrase fronting better than the same parameters trained as one tree under one loss.
falsified_if: At the same size and budget, the shared tree does as well on unseen compositions.
not_proved:
  - either way, for other budgets, more operators, or losses that compete for capacity
  - either way, against a shared model that is not wired in steps
  - finding the time phrase or the program in the tokens, since the program is given
notes: Superseded by S1-FOREST-C02. Both arms are at the ceiling, and its control uses no model.
depends_on: [S1-ECHO-CANON-C01]
tags: [treeheap, echo, superseded]
expect: failed  # the forest solves the task, and so does the shared tree
probe:
  function: ara_cli.probes.echo_forest:run
  params:
    epochs: 40
    phrase: 3  # tokens in the time phrase; at 4 of 8, fronting would be its own inverse
    state_weight: 2.0
    entropy_weight: 0.0  # at 0.02 both arms often fix the order of steps before the operators are learned
  seeds: [1, 2, 3, 4, 5]
checks:
  # "Better" has to exceed the 0.02 that the other claims allow a model to miss.
  - {name: forest beats shared, metric: forest.unseen_exact, minus: shared.unseen_exact, min: 0.02, over: mean}
  # The bounds of S1-ECHO-CANON-C01 for tokens, state, routes and gates.
  - {name: unseen programs exact, metric: forest.unseen_exact, min: 0.98}
  - {name: state is canonical, metric: forest.state_error_relative, max: 0.03, role: mechanism}
  - {name: time tree undoes, metric: time_route_undoes, min: 0.95, role: mechanism}
  - {name: mirror tree mirrors, metric: mirror_route, min: 0.95, role: mechanism}
  - {name: last step undone first, metric: last_step_first, min: 0.95, role: mechanism}
  - {name: time trigger, metric: time_trigger, min: 0.75, role: mechanism}
  - {name: mirror trigger, metric: mirror_trigger, min: 0.75, role: mechanism}
  - {name: applying again fails, metric: apply_again_exact, max: 0.65, role: control}
  - {name: shared tree trained, metric: shared.cross_entropy_drop, min: 0.1, role: sanity}
  - {name: programs unseen, metric: unseen_programs_trained, equals: 0, role: sanity}
