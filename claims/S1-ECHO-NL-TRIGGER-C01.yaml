id: S1-ECHO-NL-TRIGGER-C01
aliases: [s1_reorder]
statement: >-
  Trained on 7,678 German sentences of at most 16 words, a heap gate of 18,144 parameters learns from the words
  alone when and where they change places in English, and its swaps bring them nearer to that order.
falsified_if: >-
  On held-out sentences it ranks no better than length and address do, or its swaps do not mend the order, or
  an n-gram classifier of its size does as well.
not_proved:
  - learning without word alignments, which are the gate's labels
  - reorderings that cut across the heap's fixed bracketing
  - other languages or another test split, since the seeds vary only the training
depends_on: [S1-ECHO-TRIGGER-C02, S1-ECHO-CORPUS-C02]
tags: [treeheap, echo, research, corpus]
expect: inconclusive  # it learns when and where, but n-grams do better, and its swaps mend nothing
probe:
  function: ara_cli.probes.reorder:run  # needs the `corpus` extra, and `make corpus`
  data: [corpus/comtrans-de-en.txt]
  params: {corpus: corpus/comtrans-de-en.txt, vocabulary: 1000, model: heap, shuffle: nothing, epochs: 4}
  matrix:
    gate:
      heap: {}
      ngram: {model: ngram}
      oracle: {model: oracle}  # is told whether the sentence is reordered
      shuffled_words: {shuffle: words}
      shuffled_labels: {shuffle: labels}  # among sentences of one length
    rate: [0.003, 0.01, 0.03]
  select: {axis: rate, lowest: validation_loss}
  seeds: 1-8
checks:
  # Long sentences and some addresses are reordered more often, so chance is what shuffled labels score.
  - {name: learns when, metric: when_auc, where: {gate: heap}, versus: {gate: shuffled_labels}, above: 0, over: mean}
  - {name: learns where, metric: where_auc, where: {gate: heap}, versus: {gate: shuffled_labels}, above: 0, over: mean}
  - name: its swaps mend the order
    metric: order.gated
    minus: order.unchanged
    where: {gate: heap}
    above: 0
    over: mean
    role: mechanism
  - name: beats shuffled words
    metric: where_auc
    where: {gate: heap}
    versus: {gate: shuffled_words}
    above: 0
    over: mean
    role: control
  - {name: beats n-grams, metric: where_auc, where: {gate: heap}, versus: {gate: ngram}, above: 0, over: mean, role: control}
  - {name: the oracle knows when, metric: when_auc, where: {gate: oracle}, min: 0.95, role: sanity}
  - {name: equal size, metric: parameters, equals: 18144, role: sanity}
  - {name: pinned corpus, metric: corpus, where: {gate: heap}, equals: "7d679f527878", role: sanity}
