"""Metrics with intervals, the tables that hold them, and the judges that both models use."""
