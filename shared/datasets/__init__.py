"""What both `build` commands, and `annotate`, have in common."""
