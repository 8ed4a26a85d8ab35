# The judgement of one frame, for readers that do not need its detections.

std_msgs/Header header  # The frame's stamp.
Reliability reliability
