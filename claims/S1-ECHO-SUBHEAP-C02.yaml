id: S1-ECHO-SUBHEAP-C02
aliases: [s1_echo_walk]
statement: >-
  In rows of 16 tokens that no ranking can put in order, one gate, shared by all nodes, learns from the tokens
  which nodes to swap, and so undoes mirrors of subheaps and depths that it was not trained on.
falsified_if: Held-out sites come out wrong, or the wrong nodes are swapped, or a soft sort does as well.
not_proved:
  - that a site is learned as a whole, since each node decides alone and a new site needs nothing new
  - learning the swap itself, or which tokens to compare, since both are built in
  - rows that could be restored in two ways, real text, or heaps of another depth
depends_on: [S1-ECHO-CANON-C01]
tags: [treeheap, echo, research]
probe:
  function: ara_cli.probes.echo_walk:run
  params: {router: joints, ranked: false, epochs: 20, rate: 0.02, state_weight: 2.0, entropy_weight: 0.02}
  matrix:
    model:
      gate: {}
      soft_sort: {router: sort}
      subheap_means: {router: means}  # the gate of S1-ECHO-SUBHEAP-C01
      flat: {router: flat, rate: 0.005}  # its better rate
      sort_on_ranked_rows: {router: sort, ranked: true}  # the task of S1-ECHO-SUBHEAP-C01
  seeds: 1-5
checks:
  # The bounds of S1-ECHO-SUBHEAP-C01.
  - {name: trained sites exact, metric: test_exact, where: {model: gate}, min: 0.98}
  - {name: held-out sites exact, metric: ood_exact, where: {model: gate}, min: 0.98}
  - {name: state is canonical, metric: state_error_relative, where: {model: gate}, max: 0.03, role: mechanism}
  - {name: the right nodes swap, metric: site_accuracy, where: {model: gate}, min: 0.98, role: mechanism}
  - {name: routes are sharp, metric: route_confidence, where: {model: gate}, min: 0.95, role: mechanism}
  - {name: soft sort fails, metric: ood_exact, where: {model: soft_sort}, max: 0.65, role: control}
  - {name: comparing means fails, metric: ood_exact, where: {model: subheap_means}, max: 0.65, role: control}
  - {name: flat network fails, metric: ood_exact, where: {model: flat}, max: 0.65, role: control}
  - {name: soft sort can sort, metric: ood_exact, where: {model: sort_on_ranked_rows}, min: 0.65, role: sanity}
  - {name: trained, metric: token_accuracy, where: {model: [subheap_means, flat]}, min: 0.25, role: sanity}
  - {name: held-out sites unseen, metric: ood_sites_trained, equals: 0, role: sanity}
