"""Reading and writing what users store: manifests, images and category names."""
