"""The measurements behind the figures in docs/. Each runs as `python -m stega_lab.measure.NAME`."""
