"""A comparison whose numbers can be worked out by hand."""

METHODS = ["ours_v2", "R&D 5%", "=SUM(A1)"]

# A seed's luck is shared by the methods, and is larger than the lead on xor: only pairing shows that lead.
# On ring the first two methods trade places from seed to seed.
SCRIPT = """\
import json, sys
method, dataset, seed, out = sys.argv[1:]
row, index = ["ours_v2", "R&D 5%", "=SUM(A1)"].index(method), (int(seed) - 1) % 3
base = {"xor": [0.90, 0.88, 0.70], "ring": [0.80, 0.79, 0.60]}[dataset][row]
own = {"xor": 0.001, "ring": 0.02}[dataset] * (index - 1) * (row == 0)
acc = round(base + 0.03 * (index - 1) + own, 6)
diverged = float("nan") if (row, index) == (2, 1) else 1 - acc
result = {"test_acc": acc, "val": {"loss": 1 - acc}, "norm": diverged, "size": 10 + row, "method": method}
json.dump(result | {"run": "mine"}, open(out + "/summary.json", "w"))
with open(out + "/metrics.csv", "w") as log:
    print("epoch,step,train_loss,val_acc", file=log)
    for step in range(12):
        print(step // 4, step, 1 / (1 + step * acc), "", sep=",", file=log)
        if step % 4 == 3:
            print(step // 4, step, "", acc * step / 11, sep=",", file=log)
"""


def write_study(project):
    project.write("study.py", SCRIPT)
    margin = {"name": "margin", "metric": "test_acc", "above": 0, "over": "mean"}
    arms = {"where": {"method": METHODS[0], "dataset": "xor"}, "versus": {"method": METHODS[1:]}}
    probe = {
        "command": "{python} study.py {method} {dataset} {seed} {out}",
        "matrix": {"method": METHODS, "dataset": ["xor", "ring"]},
    }
    checks = [margin | arms, {"metric": "test_acc", "min": 0.5, "role": "sanity"}]
    project.claim(
        "beats", checks, seeds=(1, 2, 3), probe=probe, aliases=["old name"], statement="Ours leads."
    )
