id: S1-KERNEL-ROTATION-C01
statement: The mirror law extends to continuous rotations of a kernel's slots, and the angle can be learned.
falsified_if: No transform of the slots commutes with the rotation, or the learned angle is not the true one.
depends_on: [S1-KERNEL-MIRROR-LAW-C01]
tags: [treeheap, planned]
expect: open
