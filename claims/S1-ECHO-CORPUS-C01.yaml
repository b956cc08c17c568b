id: S1-ECHO-CORPUS-C01
aliases: [s1_echo_corpus]
statement: >-
  The flagged echo holds on byte-pair sequences of real text, of 1 to 16 tokens, from documents and of lengths
  that it was not trained on.
falsified_if: Held-out rows come out wrong, or from a state that is not canonical, or one route does as well.
not_proved:
  - meaning or translation, since the model copies tokens, and the flag is given
  - rows longer than the trained heap, or a reversal that leaves the padding in place
  - other corpora, such as WMT
notes: Superseded by S1-ECHO-CORPUS-C02. Training on random tokens scores the same, so it shows nothing about text.
depends_on: [S1-ECHO-CANON-C01]
tags: [treeheap, echo, superseded]
probe:
  function: ara_cli.probes.echo_corpus:run  # needs the `corpus` extra
  params:
    corpus: ""  # a UTF-8 text file; empty for Python's own pydoc_data
    vocabulary: 512  # at least as many as the corpus has distinct characters
    epochs: 30
    state_weight: 2.0
    entropy_weight: 0.02
    freeze_gate: false
    mirror_share: 0.5
  seeds: [1, 2, 3, 4, 5]
checks:
  # 0.98 on four tokens is 0.995 a token, which is 0.95 on ten. The rest are the bounds of S1-ECHO-CANON-C01.
  - {name: held-out documents, metric: test_exact, min: 0.95}
  - {name: held-out lengths, metric: ood_exact, min: 0.95}
  - {name: state is canonical, metric: state_error_relative, max: 0.03, role: mechanism}
  - {name: routes point right, metric: route_argmax_ok, min: 1.0, role: mechanism}
  - {name: routes are sharp, metric: route_confidence, min: 0.95, role: mechanism}
  - {name: identity gate, metric: identity_gate, min: 0.75, role: mechanism}
  - {name: mirror gate, metric: mirror_gate, min: 0.75, role: mechanism}
  - {name: one route fails, metric: baseline_ood_exact, max: 0.65, role: control}
  - {name: baseline trained, metric: baseline_loss_drop, min: 0.1, role: sanity}
  - {name: rows unseen, metric: held_out_rows_trained, equals: 0, role: sanity}
  - {name: lengths unseen, metric: ood_lengths_trained, equals: 0, role: sanity}
