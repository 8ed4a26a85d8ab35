# On the Jetson:  docker compose -f docker/compose.yaml up --detach onboard
# On the laptop:  docker compose -f docker/compose.yaml up ground_station
name: drone_autonomy

x-node: &node
  restart: unless-stopped
  init: true
  stop_signal: SIGINT
  # DDS finds the camera on the host's loopback, and takes frames through the host's shared memory.
  network_mode: host
  ipc: host
  environment:
    ROS_DOMAIN_ID: ${ROS_DOMAIN_ID:-0}
  logging:
    driver: local

services:
  onboard:
    <<: *node
    profiles: [onboard]
    build: {context: .., dockerfile: docker/jetson.Dockerfile}
    runtime: nvidia
    devices: ["${AUTOPILOT_PORT:-/dev/ttyTHS1}"]
    volumes:
      - ../config:/config:ro
      - ~/.config/drone_autonomy:/root/.config/drone_autonomy
      - tensorrt:/root/.cache/drone_autonomy
      - flights:/root/.ros/drone_autonomy
    command:
      - ros2
      - launch
      - drone_autonomy
      - autonomy.launch.py
      - config:=/config/autonomy.yaml
      - namespace:=${DRONE:-drone_1}
      - image:=${CAMERA_TOPIC:-image}

  ground_station:
    <<: *node
    profiles: [ground_station]
    build: {context: .., dockerfile: docker/desktop.Dockerfile}
    volumes:
      - ../config:/config:ro
      - ~/.config/drone_autonomy:/root/.config/drone_autonomy
      - station:/root/.local/state/drone_autonomy
    command: [ros2, launch, drone_autonomy, ground_station.launch.py, "config:=/config/autonomy.yaml"]

volumes:
  tensorrt:
  flights:
  station:
