"""One contender: it reads its course, then answers each task's name with a rate."""

import sys

from stega_lab.bench.contenders import CONTENDERS, Course

tasks = CONTENDERS[sys.argv[1]](Course.model_validate_json(input()))
for line in sys.stdin:
    print(tasks[line.strip()](), flush=True)
