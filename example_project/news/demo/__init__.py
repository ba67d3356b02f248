"""Two made-up news sites, which stand in for the web."""
