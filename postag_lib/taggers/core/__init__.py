"""What every tagger shares: the base class, the registry, input checks and model files."""
