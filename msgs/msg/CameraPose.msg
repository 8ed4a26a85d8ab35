# The camera at a frame's stamp. Whatever is unknown or stale is empty.

LatLon[<=1] position
float64[<=1] position_sigma_m  # The receiver's estimate of its horizontal error, along one axis.
float64[<=1] height_agl_m

# Turns the camera's axes (x along the view, y left, z up) into east, north and up.
geometry_msgs/Quaternion[<=1] camera_enu
