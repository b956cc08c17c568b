id: S1-KERNEL-FOLD3D-C01
statement: A 3D fold of a heap, with its projection onto a plane, reduces to operations on addresses and slots.
falsified_if: Folding and then convolving differs from every transformed kernel on the folded heap.
depends_on: [S1-KERNEL-ROTATION-C01]
tags: [treeheap, planned]
expect: open
