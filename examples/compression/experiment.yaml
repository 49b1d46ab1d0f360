name: compression
benchmarks:
  - name: gzip
    before: [sh, -c, "seq 200000 > numbers.txt"]
    command: [gzip, "-{level}", --keep, --force, numbers.txt]
    matrix:
      level: [1, 6, 9]
report:
  tables:
    - name: cost
      caption: Time and energy to compress 1.3 MB
      where: {metric: [time, energy, energy_net]}
      rows: [host, level]
  figures:
    - name: energy
      where: {metric: energy}
      x: level
      series: host
      each: []
