title: Made-up signatures
about: Numbers invented to exercise the report.
labels: {rsa: RSA, ecdsa: ECDSA, shamir: Shamir, schnorr: Schnorr, security: security (bits)}
within: backend
columns:
  security:
    - {from: curve, values: {p192: 96, p256: 128, p384: 192}}
    - {from: bits, values: {816: 64, 1248: 80, 2432: 112, 3248: 128}, interpolate: linear, extend: true}
  printed: {from: scheme, values: {rsa: "m^d", shamir: "2·Tₑ + H", ecdsa: "kP", schnorr: "λP"}}
derived:
  - gives: {operation: both}
    where: {metric: time}
    formula: sign + verify
    terms: {sign: {operation: sign}, verify: {operation: verify}}
marks:
  - {where: {scheme: shamir}, note: Forgeable.}
published:
  file: published.csv
  source: A made-up paper
  rename: {metric: {signature size: size}}
tables:
  - name: times
    number: 9
    caption: Time to sign and verify
    where: {metric: time, scheme: [rsa, shamir], operation: [sign, verify]}
    each: host
    rows: bits
    columns: [operation, scheme]
  - {name: curves, where: {metric: time, scheme: [ecdsa, schnorr]}, rows: [curve, scheme], columns: [host, operation], show: mean}
  - {name: sizes, number: 8, where: {metric: size, host: desktop, backend: gmp}, rows: [scheme, security], unit: bit, beside: printed, published: {}}
  - {name: cycles, where: {metric: cycles, backend: gmp}, rows: [scheme, security], columns: [host, operation]}
  - {name: energy, where: {metric: [time, energy], host: pi, operation: verify}, rows: [scheme, security]}
  - name: beside
    caption: Relative to RSA, here and as published
    where: {metric: time, host: pi, scheme: shamir, operation: [sign, verify]}
    rows: bits
    columns: operation
    relative_to: {scheme: rsa}
    published: {platform: Pi 1}
  - {name: libraries, where: {metric: time, backend: ssl}, rows: [scheme, security], columns: operation, relative_to: {backend: gmp}}
  - {name: hosts, number: 7, data: facts, where: {key: cpu}, rows: key, columns: host}
  - {name: keys, number: Slide 4, data: published, where: {where: Table 4}, rows: security, columns: scheme, unit: bit}
  - name: notation
    data:
      - {symbol: Tₑ, meaning: one exponentiation}
      - {symbol: H, meaning: one hash}
figures:
  - name: time
    number: 5
    where: {metric: time, operation: [sign, verify]}
    x: security
    series: scheme
    panels: operation
  - {name: size, where: {metric: size, host: desktop, backend: gmp}, x: security, series: scheme}
  - {name: cycles, where: {metric: cycles, operation: verify, backend: gmp}, x: security, series: scheme, kind: points}
  - name: costs
    kind: bars
    where: {metric: [time, energy], host: pi, scheme: [ecdsa, schnorr], operation: [sign, verify]}
    x: security
    series: [scheme, operation]
  - {name: keys, data: published, where: {where: Table 4}, x: security, series: scheme, unit: bit}
claims:
  - says: Shamir's signatures are twice as long as RSA's
    kind: ratio
    where: {metric: size}
    of: {scheme: shamir}
    to: {scheme: rsa}
    expect: 2
    tolerance: 0
  - says: Schnorr costs 1.6 times ECDSA
    kind: ratio
    where: {metric: time, operation: [sign, verify]}
    of: {scheme: schnorr}
    to: {scheme: ecdsa}
    expect: 1.6
    tolerance: 20%
  - {says: Shamir verifies faster than RSA, kind: less, where: {metric: time, operation: verify}, of: {scheme: shamir}, to: {scheme: rsa}}
  - says: Schnorr overtakes Shamir near 125 bits
    kind: crossover
    where: {metric: time, operation: verify}
    of: {scheme: shamir}
    to: {scheme: schnorr, security: 128}
    along: security
    expect: 125
    tolerance: 30%
