import json
import logging

import hydra


@hydra.main(config_path="conf", config_name="config", version_base=None)
def main(config):
    logging.getLogger(__name__).info("training %s", config.model.name)
    print(json.dumps({"acc": config.model.quality + config.seed / 1000}))


if __name__ == "__main__":
    main()
