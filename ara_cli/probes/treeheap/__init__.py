"""What the experiments share: heaps, kernels, routes, gates, the echo model and one training loop."""
