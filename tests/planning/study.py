"""A project whose script takes NAME=VALUE words, and notes each training outside the project."""

from tests.harness import Project

TRAIN = """\
import json, os, random, sys
given = dict(word.split("=", 1) for word in sys.argv[1:])
seed, out, luck = os.environ["ARA_SEED"], os.environ["ARA_OUT"], json.load(open(".cache/luck.json"))
model = given.pop("ckpt", None)
name = " ".join([*given.values(), seed])
print(name, file=open("../trainings", "a"))
if luck.get(name, luck.get("*")) == "crash":
    sys.exit("it broke")
acc = {"ours": 0.95}.get(given.get("method", "ours"), 0.8) - 0.1 * (given.get("lr") == "9")
acc = float(open(model).read()) if model else acc + random.Random(name).random() / 1000
acc = luck.get(name, luck.get("*", acc))
open(out + "/model.pt", "w").write(str(acc).ljust(int(given.get("size", 0))))
if "size" not in given:
    json.dump({"acc": acc, "val": acc}, open(out + "/summary.json", "w"))
"""
BEATS = {"metric": "acc", "where": {"method": "ours"}, "versus": {"method": "A"}, "above": 0}


class Study(Project):
    def __init__(self, root):
        super().__init__(root)
        self.write("train.py", TRAIN)
        self.luck()
        self.log = self.root.parent / "trainings"
        self.log.touch()

    def luck(self, scores=()):
        self.write(".cache/luck.json", dict(scores))

    def trains(self, id="C", checks=(BEATS,), seeds=(1, 2), script="train.py", fields=(), **probe):
        names = [*probe.get("params", ()), *probe.get("matrix", ()), *probe.get("needs", ())]
        command = " ".join([f"{{python}} {script}", *(f"{name}={{{name}}}" for name in names)])
        self.claim(id, checks, seeds, probe={"command": command, **probe}, **dict(fields))

    def shares(self, id, checks, owner="C"):
        self.write(
            f"claims/{id}.yaml", {"id": id, "statement": "s", "probe": {"from": owner}, "checks": checks}
        )

    def trainings(self):
        """Those since the last call, in the order in which they began."""
        found = self.log.read_text().splitlines()
        self.log.write_text("")
        return found
