id: S1-ECHO-CORPUS-C02
aliases: [s1_echo_text]
statement: >-
  Trained on 16,384 spans of real English, of 8 to 16 byte-pair tokens, the echo learns from the tokens alone
  whether the text was reversed, and restores it, in text and at lengths that it was not trained on.
falsified_if: >-
  Held-out spans come out wrong, or from a state that is not canonical, or training on random tokens does as
  well.
not_proved:
  - meaning or translation, since the model copies tokens
  - that a heap helps, since the routes are told the text's length and use no subheap
  - an advantage over counting bigrams and reversing by rule
  - spans of fewer than 8 tokens, or other corpora
depends_on: [S1-ECHO-CANON-C01]
tags: [treeheap, echo, research, corpus]
probe:
  function: ara_cli.probes.echo_text:run  # needs the `corpus` extra, and `make corpus`
  data: [corpus/comtrans-de-en.txt]
  params:
    corpus: corpus/comtrans-de-en.txt
    vocabulary: 256
    rows: 16384
    random_tokens: false
    flat: false
    reads: neighbours
    by_length: true
    reversed_share: 0.5
    epochs: 4
    rate: 0.05
    state_weight: 2.0
    entropy_weight: 0.0
  matrix:
    model:
      gate: {}
      random_tokens: {random_tokens: true}
      end_tokens: {reads: ends}
      fixed_routes: {by_length: false}
      flat: {flat: true, rate: 0.005}  # at 0.02 it learns nothing
  seeds: 1-5
checks:
  # The bounds of S1-ECHO-CORPUS-C01.
  - {name: held-out text, metric: test_exact, where: {model: gate}, min: 0.95}
  - {name: held-out lengths, metric: ood_exact, where: {model: gate}, min: 0.95}
  - {name: state is canonical, metric: state_error_relative, where: {model: gate}, max: 0.03, role: mechanism}
  - {name: routes are sharp, metric: route_confidence, where: {model: gate}, min: 0.95, role: mechanism}
  - {name: gate is right, metric: gate_accuracy, where: {model: gate}, min: 0.95, role: mechanism}
  - {name: random tokens fail, metric: ood_exact, where: {model: random_tokens}, max: 0.65, role: control}
  - {name: the two end tokens fail, metric: ood_exact, where: {model: end_tokens}, max: 0.65, role: control}
  - {name: fixed routes fail, metric: ood_exact, where: {model: fixed_routes}, max: 0.65, role: control}
  - {name: flat network fails, metric: ood_exact, where: {model: flat}, max: 0.65, role: control}
  - {name: trained, metric: token_accuracy, min: 0.25, role: sanity}  # a guess scores 1 in 256
  - {name: rows unseen, metric: held_out_rows_trained, equals: 0, role: sanity}
  - {name: lengths unseen, metric: ood_lengths_trained, equals: 0, role: sanity}
  - {name: pinned corpus, metric: corpus, where: {model: gate}, equals: "7d679f527878", role: sanity}
