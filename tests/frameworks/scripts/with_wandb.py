import json
import sys

import wandb

with wandb.init(project="trial", config="settings.yaml", mode="offline") as run:
    acc = 1 - run.config["lr"] / 10 - int(sys.argv[1]) / 1000
    run.log({"acc": acc})
print(json.dumps({"acc": acc}))
