"""One module for each way of building a distribution from others, or from scratch."""
