# The part of an Observation that the search map needs. It is small enough for a radio link.

std_msgs/Header header  # The frame's stamp.
uint32 width
uint32 height
Camera[<=1] camera
CameraPose pose
float64 expected_recall  # Zero during a loss of reliability.
string reason            # The weightiest cause of lost or lowered trust.
uint8[] canopy           # See Observation.
string camera_name  # Which of the aircraft's cameras took the frame. The first has no name.
uint8[] recall_by_region  # What the map credits, in 9 rows of 16 regions, from 0 to 255.
