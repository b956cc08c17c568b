"""Other people's registries and formats."""
