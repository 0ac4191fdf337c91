"""The story formats, the newest first. Only that one is written, and all are read."""

from stega_core.formats import v1, v2, v3

FORMATS = {form.version: form for form in (v3.FORMAT, v2.FORMAT, v1.FORMAT)}
CURRENT = v3.FORMAT
