# All that perception found in one frame.

std_msgs/Header header  # The frame's stamp.
uint32 width
uint32 height
Detection[] detections
Sighting[] sightings    # Those in this frame and those remembered, the strongest first.
Reliability reliability
int64 run               # Names this run of perception. Sighting ids hold only within one run.
Camera[<=1] camera
CameraPose pose
uint8[] canopy          # Where trees could hide a person: 9 rows of 16, 0 open to 255 covered.
string camera_name  # Which of the aircraft's cameras took the frame. The first has no name.
string[] warnings   # What is amiss with perception itself, such as a GPU that has failed.
