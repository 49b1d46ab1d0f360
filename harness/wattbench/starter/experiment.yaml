# wattbench run experiment.yaml --lab lab.yaml
version: 1
name: sorting

targets:
  sort:
    source: ./bench                  # sent to each host, and built there
    build: cc -O2 -o sort sort.c

benchmarks:
  - name: sort
    target: sort
    kind: native                     # it times itself, with wattbench.h
    command: [./sort, "{algorithm}", "{count}"]
    matrix:
      algorithm: [qsort, insertion]
      count: {from: 16, to: 4096, factor: 4}

measure:
  runs: 5
  summary: best
