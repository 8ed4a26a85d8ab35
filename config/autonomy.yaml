# The settings that an aircraft most often needs, at their defaults. Copy this file and pass it on:
#   ros2 launch drone_autonomy autonomy.launch.py config:=my_drone.yaml
#   drone-autonomy run --config my_drone.yaml
# It is also an ordinary ROS parameter file. docs/settings.md lists every setting.
/**:
  ros__parameters:
    detector:
      # Name a provider, such as tensorrt, to refuse to start rather than run slowly on the CPU.
      provider: auto

    geo:
      # Ground heights, from `drone-autonomy terrain`. Without them every error radius is wider.
      terrain: ""
      # A camera with no gimbal needs its pitch: 0 looks ahead and -90 straight down.
      # mount_pitch_deg: -90.0

    decision:
      # Empty means the rule file that ships with the package.
      rules: ""
      # Seconds to wait for the operator before the drone uses its best judgement.
      answer_timeout_s: 30.0
      # Seconds with no frame before reliability is lost. Raise it for a camera slower than 2 Hz.
      stale_after_s: 0.75

    mavlink:
      # The autopilot, such as /dev/ttyTHS1. Empty means that the drone only alerts.
      url: ""

    radio:
      # The ground station's address on the radio network, at both ends. Each needs the team's key.
      station: 127.0.0.1
      key: ~/.config/drone_autonomy/team.key

    recorder:
      folder: ~/.ros/drone_autonomy
      # For each flight. Earlier flights are never deleted.
      max_size_mb: 4000.0
      frame_rate_hz: 1.0
