"""The paper's own models and experiments, as configuration and adapters over the product's training code."""
