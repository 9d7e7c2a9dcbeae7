"""The building blocks of both networks."""
