id: S1-KERNEL-MIRROR-LAW-C01
aliases: [s1_mirror_law]
statement: >-
  The mirror law holds for a stack of four kernels with a 4 by 4 matrix in each slot, on each of the 255
  subheaps of a heap of depth 8.
falsified_if: The two sides differ by more than rounding on some subheap, or agree with the slots unswapped.
not_proved:
  - that anything is learned, which is S1-KERNEL-MIRROR-C03
  - non-linear kernels
depends_on: [S1-KERNEL-MIRROR-C01]
tags: [treeheap, kernel, research]
probe:
  function: ara_cli.probes.mirror_law:run
  params:
    symmetric: false  # true makes the left and right matrices equal
  matrix:
    slots:
      swapped: {flip_kernel: true}
      unswapped: {flip_kernel: false}
  seeds: 1-5
checks:
  # The bounds of S1-KERNEL-MIRROR-C01.
  - {name: law on the whole heap, metric: whole_heap_error, where: {slots: swapped}, max: 1.0e-10}
  - {name: law on every subheap, metric: largest_error, where: {slots: swapped}, max: 1.0e-10}
  - {name: unswapped slots err everywhere, metric: smallest_error, where: {slots: unswapped}, min: 0.5, role: control}
