import json
import sys

import mlflow
import yaml

with open("settings.yaml") as file:
    settings = yaml.safe_load(file)
mlflow.set_tracking_uri(sys.argv[2])
mlflow.set_experiment("trial")
with mlflow.start_run():
    acc = 1 - settings["lr"] / 10 - int(sys.argv[1]) / 1000
    mlflow.log_params(settings)
    mlflow.log_metric("acc", acc)
    mlflow.log_artifact("settings.yaml")
print(json.dumps({"acc": acc}))
