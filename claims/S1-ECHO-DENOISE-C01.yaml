id: S1-ECHO-DENOISE-C01
aliases: [s1_echo_denoise]
statement: >-
  A plain network that reads all four leaves restores masked and replaced tokens of 64 phrases that it was
  trained on, nearly as well as Bayes' rule, in its state as well as in the decoded tokens.
falsified_if: >-
  The model stays clearly below the Bayes-optimal decoder, or its state is not the restored row, or a model
  without context does as well.
not_proved:
  - anything about a heap operator, since the model has none
  - new inputs, since nine in ten of the damaged test rows occur in training
  - phrases that were not seen in training, or real text
  - noise and a mirror in the same row
depends_on: [S1-ECHO-CANON-C01]
tags: [treeheap, echo, research]
probe:
  function: ara_cli.probes.echo_denoise:run
  params:
    epochs: 8
    vocabulary: 16
    phrases: 64  # of vocabulary ** 4; all of them would leave no redundancy
    state_weight: 20.0  # the embeddings do not grow here, and at 2.0 cross-entropy outweighs the state
  seeds: [1, 2, 3, 4, 5]
checks:
  # The usual 0.02, counted from the best possible score; 0.05 on the fewer and harder replaced leaves.
  - {name: all leaves near best, metric: model.accuracy, minus: best.accuracy, min: -0.02}
  - {name: masked near best, metric: model.masked, minus: best.masked, min: -0.02}
  - {name: replaced near best, metric: model.replaced, minus: best.replaced, min: -0.05}
  - name: state near best
    metric: model.state_error_relative
    minus: best.state_error_relative
    max: 0.03
    role: mechanism
  # Without context a damaged leaf is a guess among 16; context has to win a quarter of them.
  - {name: context restores masked, metric: model.masked, minus: no_context.masked, min: 0.25, role: control}
  - {name: context restores replaced, metric: model.replaced, minus: no_context.replaced, min: 0.25, role: control}
  - {name: baseline trained, metric: no_context.intact, min: 0.95, role: sanity}
  # Beating Bayes by more than sampling error would mean a leak or a wrong ceiling.
  - {name: best is a ceiling, metric: model.accuracy, minus: best.accuracy, max: 0.005, role: sanity}
