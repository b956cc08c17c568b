id: S1-ECHO-SUBHEAP-C01
aliases: [s1_echo_subheap]
statement: >-
  One gate, shared by all nodes, learns from the tokens which subheap was mirrored and how deep, and undoes
  combinations of the two that it was not trained on.
falsified_if: >-
  Held-out combinations come out wrong, or the wrong nodes are swapped, or one decision for the whole tree does
  as well.
not_proved:
  - rows whose canonical order is not one fixed ranking of the tokens
  - several mirrored subheaps in a row, or heaps of another depth
  - that a model without the shared node gate would find this structure
notes: Superseded by S1-ECHO-SUBHEAP-C02. Its task is sorting, which needs no heap.
depends_on: [S1-ECHO-CANON-C01]
tags: [treeheap, echo, superseded]
probe:
  function: ara_cli.probes.echo_subheap:run
  params:
    epochs: 40
    state_weight: 2.0
    entropy_weight: 0.02
  seeds: [1, 2, 3, 4, 5]
checks:
  # The bounds of S1-ECHO-CANON-C01; its 0.03 for the state is taken relative to the embeddings' variance.
  - {name: trained sites exact, metric: test_exact, min: 0.98}
  - {name: held-out sites exact, metric: ood_exact, min: 0.98}
  - {name: state is canonical, metric: state_error_relative, max: 0.03, role: mechanism}
  - {name: the right nodes swap, metric: site_accuracy, min: 0.98, role: mechanism}
  - {name: routes are sharp, metric: route_confidence, min: 0.95, role: mechanism}
  - {name: whole tree fails held-out, metric: baseline_ood_exact, max: 0.65, role: control}
  - {name: whole tree fails trained, metric: baseline_test_exact, max: 0.65, role: control}
  - {name: baseline trained, metric: baseline_loss_drop, min: 0.1, role: sanity}
  - {name: held-out sites unseen, metric: ood_sites_trained, equals: 0, role: sanity}
