import json
import sys

import torch
import torch.distributed as dist
import yaml

dist.init_process_group("gloo")
with open(f"rank{dist.get_rank()}.yaml") as file:
    share = torch.tensor(yaml.safe_load(file)["share"])
dist.all_reduce(share)
if dist.get_rank() == 0:
    print(json.dumps({"acc": float(share) - int(sys.argv[1]) / 1000}))
dist.destroy_process_group()
