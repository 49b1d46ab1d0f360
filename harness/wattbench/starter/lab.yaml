# wattbench doctor --lab lab.yaml
version: 1
hosts:
  desktop:
    local: true
    # meter: {driver: tc66, emulate: true}       # try energy with no meter at hand
  # pi:
  #   ssh: pi@raspberrypi.local                  # or an alias from ~/.ssh/config
  #   meter: {driver: um25c, port: /dev/rfcomm0} # `wattbench meter list` prints this line
