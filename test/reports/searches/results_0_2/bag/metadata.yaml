rosbag2_bagfile_information:
  compression_format: ''
  compression_mode: ''
  duration:
    nanoseconds: 6000000000
  files:
  - duration:
      nanoseconds: 6000000000
    message_count: 63
    path: bag_0.mcap
    starting_time:
      nanoseconds_since_epoch: 1700000000000000000
  message_count: 63
  relative_file_paths:
  - bag_0.mcap
  starting_time:
    nanoseconds_since_epoch: 1700000000000000000
  storage_identifier: mcap
  topics_with_message_count:
  - message_count: 13
    topic_metadata:
      name: /detections
      offered_qos_profiles: ''
      serialization_format: cdr
      type: drone_autonomy_msgs/msg/Observation
  - message_count: 13
    topic_metadata:
      name: /reliability
      offered_qos_profiles: ''
      serialization_format: cdr
      type: drone_autonomy_msgs/msg/ReliabilityStamped
  - message_count: 14
    topic_metadata:
      name: /state
      offered_qos_profiles: ''
      serialization_format: cdr
      type: drone_autonomy_msgs/msg/State
  - message_count: 14
    topic_metadata:
      name: /flight_command
      offered_qos_profiles: ''
      serialization_format: cdr
      type: drone_autonomy_msgs/msg/FlightCommand
  - message_count: 4
    topic_metadata:
      name: /decisions
      offered_qos_profiles: ''
      serialization_format: cdr
      type: drone_autonomy_msgs/msg/Decision
  - message_count: 5
    topic_metadata:
      name: /alerts
      offered_qos_profiles: ''
      serialization_format: cdr
      type: drone_autonomy_msgs/msg/Alert
  version: 5
