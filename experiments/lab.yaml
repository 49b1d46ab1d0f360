# An example lab. Copy it, and put your own machines in.
hosts:
  desktop: {local: true}
  pi3:
    ssh: pi@raspberrypi.local
    ssh_config: ./ssh_config
    workdir: ~/.cache/wattbench
    vars: {cc: clang}
    meter: {driver: um25c, port: /dev/rfcomm0}
  pi1:
    ssh: pi1
    meter: {driver: constant, power: 1702mW}
