"""The parts of the pipeline and the spider middleware."""
