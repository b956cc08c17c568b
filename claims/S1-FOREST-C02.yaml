id: S1-FOREST-C02
aliases: [s1_forest_race]
statement: >-
  While a semantic loss of weight 100 competes, trees with separate losses learn to undo unseen programs on
  eight tokens in fewer steps than the same trees under one loss, both with and without labels for the operators.
falsified_if: >-
  Given the same labels, one loss gets there as soon within 600 steps, or does so once its semantic weight is
  turned down.
not_proved:
  - either way, for a semantic task that needs the order, or that competes for capacity
  - either way, for optimisers other than Adam, or longer budgets
  - finding the program in the tokens, since it is given
depends_on: [S1-ECHO-CANON-C01]
tags: [treeheap, echo, research]
expect: inconclusive  # a lower semantic weight does as well as the forest
probe:
  function: ara_cli.probes.forest_race:run
  params: {separate: false, semantic_weight: 100, steps: 600, rate: 0.02}
  matrix:
    losses:
      forest: {separate: true}
      shared: {}
      turned_down: {semantic_weight: 0.01}
    labels: [true, false]
  seeds: 1-10
checks:
  # Medians, since a run that never reaches 0.98 counts as the whole budget.
  - name: sooner, with labels
    metric: steps_to_criterion
    where: {losses: forest, labels: true}
    versus: {losses: shared}
    below: 0
    over: median
  - name: sooner, without labels
    metric: steps_to_criterion
    where: {losses: forest, labels: false}
    versus: {losses: shared}
    below: 0
    over: median
  - name: the semantic loss washes out the mirror
    metric: mirror_route
    where: {losses: shared}
    versus: {losses: turned_down}
    below: -0.05
    over: median
    role: mechanism
  - name: sooner than a lower weight
    metric: steps_to_criterion
    where: {losses: forest}
    versus: {losses: turned_down}
    below: 0
    over: median
    role: control
  - {name: topic learned, metric: semantic_loss, max: 2.05, role: sanity}  # a guess scores 2.08
  - {name: programs unseen, metric: unseen_programs_trained, equals: 0, role: sanity}
