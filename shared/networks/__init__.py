"""Building blocks of both networks. Nothing here needs Lightning."""
