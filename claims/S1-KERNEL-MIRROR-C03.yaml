id: S1-KERNEL-MIRROR-C03
aliases: [s1_mirror_restarts]
statement: >-
  Given up to eight starts, chosen among by training loss, a stack of two matrix kernels learns the swapped
  slots from 32 mirrored heaps of depth 4, and carries them to addresses and depths that it was not trained on.
falsified_if: >-
  The best start is not the swapped stack, or errs at new addresses or depths, or a stack that cannot tell left
  from right does as well.
not_proved:
  - that one start is enough, since training has local minima
  - non-linear kernels, stacks of more than two, or noisy targets
  - an advantage over every model that shares weights between addresses
depends_on: [S1-KERNEL-MIRROR-LAW-C01]
tags: [treeheap, kernel, research]
probe:
  function: ara_cli.probes.mirror_restarts:run
  params:
    starts: 8
    steps: 6000
    rate: 0.02
    layers: 2
    tied: false
    teacher_layers: 2
    symmetric: false  # true makes the teacher's left and right matrices equal
    mirror_data: true
  matrix:
    model:
      stack: {}
      # Both share their weights between addresses, and get one start.
      tied_slots: {tied: true, starts: 1}
      one_layer: {layers: 1, starts: 1}
  seeds: 1-5
checks:
  # The bounds of S1-KERNEL-MIRROR-C02. Errors are squared, as a share of the target's mean square.
  - {name: unseen addresses, metric: unseen_address_error, where: {model: stack}, max: 1.0e-4}
  - {name: unseen depth, metric: unseen_depth_error, where: {model: stack}, max: 1.0e-4}
  - {name: slots are the swapped ones, metric: slot_max_error, where: {model: stack}, max: 0.01, role: mechanism}
  # A start that merely stalls has erred by at most 0.013.
  - {name: tied slots fail, metric: unseen_address_error, where: {model: tied_slots}, min: 0.05, role: control}
  - {name: one layer fails, metric: unseen_address_error, where: {model: one_layer}, min: 0.05, role: control}
  - {name: trained, metric: training_error, max: 0.95, role: sanity}  # answering 0 scores 1
