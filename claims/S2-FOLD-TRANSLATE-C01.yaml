id: S2-FOLD-TRANSLATE-C01
statement: A canonical TreeHeap state can be folded into a form from which a decoder translates the sentence.
falsified_if: On held-out sentence pairs, a decoder does as well without the folded state.
depends_on: [S1-ECHO-CORPUS-C01, S1-ECHO-SUBHEAP-C01]
tags: [treeheap, planned]
expect: open
