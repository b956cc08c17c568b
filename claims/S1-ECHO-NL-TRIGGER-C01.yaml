id: S1-ECHO-NL-TRIGGER-C01
statement: A gate learns from natural language alone when a phrase has to be reordered.
falsified_if: On held-out sentences the gate is no better than always giving the commoner answer.
depends_on: [S1-ECHO-TRIGGER-C01, S1-ECHO-CORPUS-C01]
tags: [treeheap, planned]
expect: open
