# The camera at a frame's stamp. Whatever is unknown or stale is empty.

LatLon[<=1] position
float64[<=1] position_sigma_m  # The horizontal error, along one axis.
float64[<=1] height_agl_m  # Above the ground below: the best that the heights give.

# Turns the camera's axes (x along the view, y left, z up) into east, north and up.
geometry_msgs/Quaternion[<=1] camera_enu

Height[] heights
float64 turn_sigma_deg  # The error of camera_enu that comes of its age and rate of turn.
LatLon[<=1] takeoff     # The launch point.
LatLon[<=1] start       # Where the recording began.
