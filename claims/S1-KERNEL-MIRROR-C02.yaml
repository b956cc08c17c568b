id: S1-KERNEL-MIRROR-C02
aliases: [s1_mirror_vectors]
statement: >-
  The mirror law holds with a matrix in each slot, for stacked kernels, on deep heaps and on every subheap,
  and a stack trained on shallow mirrored heaps learns the swapped slots.
falsified_if: >-
  The law errs by more than rounding on some subheap, or the learned stack is not the swapped one, or it fails
  at addresses or depths that it was not trained on.
not_proved:
  - non-linear kernels, or learning a stack of more than two
  - that every stack is learned, since training has local minima
  - learning from noisy targets
  - an advantage over flat models that share weights between addresses
notes: Superseded by S1-KERNEL-MIRROR-LAW-C01 and S1-KERNEL-MIRROR-C03. Its flat control cannot fail.
depends_on: [S1-KERNEL-MIRROR-C01]
tags: [treeheap, kernel, superseded]
expect: mixed  # the law holds on every seed; learning the stack stalls on some
probe:
  function: ara_cli.probes.mirror_vectors:run
  params:
    steps: 6000
    symmetric: false  # true makes the left and right matrices equal
    flip_kernel: true
    mirror_data: true
    hold_out: true  # false also trains on the addresses that are tested
  seeds: [1, 2, 3, 4, 5]
checks:
  # float64 rounding, as in S1-KERNEL-MIRROR-C01.
  - {name: law on the whole heap, metric: whole_heap_max_error, max: 1.0e-10}
  - {name: law on every subheap, metric: subheap_max_error, max: 1.0e-10}
  # Squared errors as a share of the target's mean square: 1e-4 is 1% of its amplitude.
  - {name: unseen addresses, metric: unseen_address_error, max: 1.0e-4}
  - {name: unseen depth, metric: unseen_depth_error, max: 1.0e-4}
  # Entries have a standard deviation of 0.29, so a wrong slot is off by tenths.
  - {name: slots are the swapped ones, metric: slot_max_error, max: 0.01, role: mechanism}
  - {name: unflipped kernels err, metric: unflipped_min_error, min: 0.5, role: control}
  - {name: flat model fails there, metric: flat_unseen_address_error, min: 0.5, role: control}
  - {name: flat model trained, metric: flat_seen_address_error, max: 0.01, role: sanity}
