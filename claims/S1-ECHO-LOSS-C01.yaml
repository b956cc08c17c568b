id: S1-ECHO-LOSS-C01
aliases: [s1_echo_loss]
statement: >-
  In the corrected echo, at its published size, either the state loss or the entropy term is enough to make the
  state canonical, and it takes one of the two.
falsified_if: One term alone leaves the state off canonical, or cross-entropy gets there with neither.
not_proved:
  - other weights of the two terms, other sizes, or other optimisers
depends_on: [S1-ECHO-CANON-C01]
tags: [treeheap, echo, research]
expect: inconclusive  # a higher learning rate gets there with neither term
probe:
  function: ara_cli.probes.echo_inverse_gate:run
  params: {router: flag, epochs: 80, held_out: 16, mirror_share: 0.5, telltale: false}
  matrix:
    state_weight: [0, 2]
    entropy_weight: [0, 0.02]
    rate: [0.02, 0.2]  # the published one, and the cheapest other way to sharpen a route
  exclude:
    - {rate: 0.2, state_weight: 2}
    - {rate: 0.2, entropy_weight: 0.02}
  seeds: 1-5
checks:
  # The bounds of S1-ECHO-CANON-C01.
  - {name: OOD exact, metric: ood_exact, where: {rate: 0.02}, min: 0.98}
  - {name: state loss is enough, metric: state_mse, where: {state_weight: 2}, max: 0.03}
  - {name: entropy is enough, metric: state_mse, where: {state_weight: 0, entropy_weight: 0.02}, max: 0.03}
  - name: entropy sharpens the routes
    metric: route_confidence
    where: {state_weight: 0, entropy_weight: 0.02}
    min: 0.95
    role: mechanism
  - name: neither term fails
    metric: state_mse
    where: {state_weight: 0, entropy_weight: 0, rate: 0.02}
    above: 0.03
    role: control
  - {name: a higher rate alone fails, metric: state_mse, where: {rate: 0.2}, above: 0.03, role: control}
  - {name: OOD pairs unseen, metric: ood_pairs_trained, equals: 0, role: sanity}
