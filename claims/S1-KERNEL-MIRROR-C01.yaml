# Sizes, bounds and reference figures are those of SPR-040 of the TreeHeap lab.
id: S1-KERNEL-MIRROR-C01
aliases: [s1_mirror_kernel_symmetry]
statement: >-
  Convolving a heap and then mirroring it equals mirroring it and then convolving with the left and right
  slots swapped, and gradient descent recovers the swapped slots from mirrored data.
falsified_if: The two sides differ by more than rounding, or the learned kernel is not [root, right, left].
not_proved:
  - language understanding or translation
  - learning when, where or how deep to mirror
  - continuous rotation, a 3D fold, or equivariance under other groups
  - an advantage over flat models
tags: [treeheap, kernel, reproduction]
probe:
  function: ara_cli.probes.mirror_kernel:run
  params:
    theta: [0.5, 1.25, -0.75]  # root, left, right in the law; [1, 1, 1] would leave the test no power
    teacher: [0.5, 1.25, -0.75]  # the kernel that makes the training data
    steps: 600
    flip_kernel: true  # false keeps the original kernel on the mirrored side of the law
    mirror_data: true  # false trains on heaps that were not mirrored
  seeds: [1, 2, 3, 4, 5]
checks:
  - {name: law on test heaps, metric: flipped_test_max_error, max: 1.0e-10, reference: 8.88e-16}
  - {name: law on OOD heaps, metric: flipped_ood_max_error, max: 1.0e-10, reference: 3.55e-15}
  - {name: learned test MSE, metric: learned_test_mse, max: 1.0e-8, reference: 1.01e-30}
  - {name: learned OOD MSE, metric: learned_ood_mse, max: 1.0e-8, reference: 9.76e-30}
  - {name: learned theta, metric: learned_theta, equals: [0.5, -0.75, 1.25], tolerance: 1.0e-5, role: mechanism}
  - {name: theta error, metric: theta_l2_error, max: 1.0e-5, reference: 5.44e-16, role: mechanism}
  - {name: left learns right, metric: left_slot_error, max: 1.0e-5, reference: 2.22e-16, role: mechanism}
  - {name: right learns left, metric: right_slot_error, max: 1.0e-5, reference: 4.44e-16, role: mechanism}
  - {name: unflipped kernel errs, metric: unflipped_mean_error, min: 0.5, reference: 6.4372, role: control}
