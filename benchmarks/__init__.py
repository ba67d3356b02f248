"""Measurements on labelled data. Each module runs as `python -m benchmarks.NAME DATA_DIR`."""
