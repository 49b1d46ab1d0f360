name: hashes
targets:
  digest:
    source: ./bench
    build: cc -O2 -o digest digest.c -lcrypto
benchmarks:
  - name: digest
    target: digest
    kind: command
    command: [./digest, "{algorithm}", "{bytes}"]
    matrix:
      algorithm: [sha256, sha512]
      bytes: [64, 4096]
    exclude: [{algorithm: sha512, bytes: 64}]
    timeout: 60s
measure:
  runs: 5
  summary: best
