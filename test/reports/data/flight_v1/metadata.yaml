rosbag2_bagfile_information:
  compression_format: ''
  compression_mode: ''
  duration:
    nanoseconds: 7000000000
  files:
  - duration:
      nanoseconds: 7000000000
    message_count: 19
    path: flight_v1_0.mcap
    starting_time:
      nanoseconds_since_epoch: 1699999999000000000
  message_count: 19
  relative_file_paths:
  - flight_v1_0.mcap
  starting_time:
    nanoseconds_since_epoch: 1699999999000000000
  storage_identifier: mcap
  topics_with_message_count:
  - message_count: 1
    topic_metadata:
      name: /decision_start
      offered_qos_profiles: ''
      serialization_format: cdr
      type: drone_autonomy_msgs/msg/DecisionStart
  - message_count: 14
    topic_metadata:
      name: /decision_inputs
      offered_qos_profiles: ''
      serialization_format: cdr
      type: drone_autonomy_msgs/msg/DecisionInput
  - message_count: 4
    topic_metadata:
      name: /decisions
      offered_qos_profiles: ''
      serialization_format: cdr
      type: drone_autonomy_msgs/msg/Decision
  version: 5
