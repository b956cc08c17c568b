import json
import sys
from pathlib import Path

import torch
import yaml


class Rows(torch.utils.data.Dataset):
    def __init__(self):
        self.files = sorted(Path("rows").iterdir())

    def __len__(self):
        return len(self.files)

    def __getitem__(self, index):
        return float(self.files[index].read_text())


if __name__ == "__main__":
    settings = yaml.safe_load(Path("settings.yaml").read_text())
    torch.manual_seed(int(sys.argv[1]))
    loader = torch.utils.data.DataLoader(
        Rows(), 8, shuffle=True, num_workers=2, multiprocessing_context=sys.argv[2]
    )
    mean = torch.cat(list(loader)).mean()
    torch.save(mean, f"mean-{sys.argv[2]}.pt")
    print(json.dumps({"acc": float(mean) - settings["lr"] / 10}))
