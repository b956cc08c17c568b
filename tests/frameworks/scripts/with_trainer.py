import sys

import torch
import yaml
from transformers import BertConfig, BertForSequenceClassification, Trainer, TrainingArguments, set_seed

with open("settings.yaml") as file:
    settings = yaml.safe_load(file)
seed = int(sys.argv[1])
set_seed(seed)
rows = [{"input_ids": torch.tensor([number % 2 + 1] * 4), "labels": number % 2} for number in range(64)]
config = BertConfig(
    vocab_size=4, hidden_size=8, num_hidden_layers=1, num_attention_heads=1, intermediate_size=8
)
arguments = TrainingArguments(
    sys.argv[2],
    learning_rate=settings["lr"] / 5,
    num_train_epochs=5,
    seed=seed,
    report_to="none",
    use_cpu=True,
)
trainer = Trainer(
    BertForSequenceClassification(config),
    arguments,
    train_dataset=rows,
    eval_dataset=rows,
    compute_metrics=lambda seen: {"acc": float((seen.predictions.argmax(1) == seen.label_ids).mean())},
)
trainer.save_metrics("train", trainer.train().metrics)
trainer.save_metrics("eval", trainer.evaluate())
trainer.save_state()
