# All that an autopilot knows of its height at one moment.

std_msgs/Header header
Height[] heights
LatLon[<=1] takeoff  # The launch point.
