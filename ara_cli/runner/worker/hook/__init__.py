"""Put on a probe's PYTHONPATH, so it must hold nothing but sitecustomize."""
