id: S2-VS-TRANSFORMER-C01
aliases: [s2_vs_transformer]
statement: >-
  With 204,000 parameters and five epochs on 7,678 German-English pairs of at most 16 words, the gated fold
  translates better than a one-layer Transformer encoder of equal size, data, decoder and tuning.
falsified_if: Over paired seeds the Transformer does as well, in held-out log-loss or in chrF.
not_proved:
  - that the lead is reliable, since five drawn seeds leave it undecided by themselves
  - that the swaps play a part, since the fold does as well without gates
  - either way, for deeper or larger models, more data or longer training
  - either way, against a Transformer with warm-up, dropout or its own decoder
depends_on: [S2-FOLD-TRANSLATE-C01]
tags: [treeheap, translation, research, corpus]
probe: {from: S2-FOLD-TRANSLATE-C01}
checks:
  - {name: lower log-loss, metric: log_loss, where: {model: fold}, versus: {model: transformer}, below: 0, over: mean}
  - {name: higher chrF, metric: chrf, where: {model: fold}, versus: {model: transformer}, above: 0, over: mean}
  # If a bag of words also beats it, the Transformer is weak here, and the fold need not be good.
  - {name: Transformer beats a bag, metric: log_loss, where: {model: transformer}, versus: {model: bag}, below: 0, over: mean, role: control}
  - {name: equal size, metric: parameters.all, where: {model: fold}, versus: {model: transformer}, as: ratio, equals: 1, tolerance: 0.01, role: sanity}
