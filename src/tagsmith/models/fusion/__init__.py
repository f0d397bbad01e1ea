"""The default model, a stacked ensemble over SigLIP 2 embeddings. ``estimator.Fusion`` describes the pipeline."""
