import sys

import lightning
import torch
import yaml
from lightning.pytorch.loggers import CSVLogger, TensorBoardLogger

with open("settings.yaml") as file:
    settings = yaml.safe_load(file)
seed, out = int(sys.argv[1]), sys.argv[2]


class Model(lightning.LightningModule):
    def __init__(self):
        super().__init__()
        self.layer = torch.nn.Linear(2, 2)

    def training_step(self, batch, index):
        loss = torch.nn.functional.cross_entropy(self.layer(batch[0]), batch[1])
        self.log("loss", loss)
        return loss

    def test_step(self, batch, index):
        self.log("acc", (self.layer(batch[0]).argmax(1) == batch[1]).float().mean())

    def configure_optimizers(self):
        return torch.optim.Adam(self.parameters(), settings["lr"])


lightning.seed_everything(seed)
points = torch.randn(256, 2)
loader = torch.utils.data.DataLoader(torch.utils.data.TensorDataset(points, (points[:, 0] > 0).long()), 32)
loggers = {"csv": CSVLogger(out), "events": TensorBoardLogger(out), "default": True}
trainer = lightning.Trainer(
    max_epochs=5, logger=loggers[sys.argv[3]], log_every_n_steps=4, enable_progress_bar=False
)
trainer.fit(Model(), loader)
print(trainer.test(dataloaders=loader, ckpt_path="best", verbose=False)[0])
