"""The experiments of Yang and Ling, and the same detectors on what `hide` writes. Extra: study."""
