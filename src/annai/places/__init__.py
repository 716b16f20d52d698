"""Places and roads: importing them, finding them, and routing between them."""
