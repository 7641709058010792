"""The `model` judge: a local NLI cross-encoder and sentence embeddings on top of the rules judge."""
