id: S2-FOLD-TRANSLATE-C01
aliases: [s2_fold_translate]
statement: >-
  With 204,000 parameters and five epochs on 7,678 German-English pairs of at most 16 words, a decoder translates
  better from the gated fold of a sentence than from its bag of words, and the fold's swaps carry word order.
falsified_if: >-
  On held-out pairs the bag of words does as well, or word order is no worse with the swaps disabled, or a fold
  without gates or plain retrieval does as well.
not_proved:
  - usable translation, or anything about larger models, more data or longer training
  - translating from the root alone, since the decoder attends to every node
  - other languages or another test split, since the seeds vary only the training
depends_on: [S1-ECHO-CORPUS-C02, S1-ECHO-SUBHEAP-C02]
tags: [treeheap, translation, research, corpus]
expect: inconclusive  # the fold beats the bag, and does as well with no gates
probe:
  function: ara_cli.probes.translate:run  # needs the `corpus` extra, and `make corpus`
  data: [corpus/comtrans-de-en.txt]
  params: {corpus: corpus/comtrans-de-en.txt, vocabulary: 1000, encoder: fold, mismatched: false, epochs: 5}
  matrix:
    model:
      fold: {}
      frozen_gates: {encoder: frozen}
      bag: {encoder: bag}
      transformer: {encoder: transformer}  # for S2-VS-TRANSFORMER-C01
      shuffled_source: {mismatched: true}
      retrieval: {encoder: retrieval}
    rate: [0.005, 0.01, 0.02]
  exclude:
    - {model: retrieval, rate: [0.005, 0.02]}  # it is not trained
  select: {axis: rate, lowest: validation_loss}
  seeds: 1-5
checks:
  - {name: log-loss below the bag's, metric: log_loss, where: {model: fold}, versus: {model: bag}, below: 0, over: mean}
  - {name: chrF above the bag's, metric: chrf, where: {model: fold}, versus: {model: bag}, above: 0, over: mean}
  - name: order suffers without swaps
    metric: word_order
    minus: no_swaps.word_order
    where: {model: fold}
    above: 0
    over: mean
    role: mechanism
  - {name: beats frozen gates, metric: log_loss, where: {model: fold}, versus: {model: frozen_gates}, below: 0, over: mean, role: control}
  - {name: beats a shuffled source, metric: log_loss, where: {model: fold}, versus: {model: shuffled_source}, below: 0, over: mean, role: control}
  - {name: beats retrieval, metric: chrf, where: {model: fold}, versus: {model: retrieval}, above: 0, over: mean, role: control}
  - name: encoders of equal size
    metric: parameters.encoder
    where: {model: [fold, frozen_gates, bag, transformer]}
    equals: 34100
    tolerance: 341
    role: sanity
  - {name: pinned corpus, metric: corpus, where: {model: fold}, equals: "7d679f527878", role: sanity}
