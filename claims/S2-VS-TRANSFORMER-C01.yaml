id: S2-VS-TRANSFORMER-C01
statement: A TreeHeap model translates better than a Transformer of equal size, data and training budget.
falsified_if: Over paired seeds, a Transformer tuned with equal effort does as well.
depends_on: [S2-FOLD-TRANSLATE-C01]
tags: [treeheap, planned]
expect: open
