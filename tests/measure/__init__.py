"""The measurements behind the figures in docs/. Each runs as `python -m tests.measure.NAME`."""
