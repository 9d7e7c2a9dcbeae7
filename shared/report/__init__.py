"""The HTML report that ends a run."""
