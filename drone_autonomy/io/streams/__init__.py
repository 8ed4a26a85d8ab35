"""Live cameras that are not ROS topics: network streams and V4L2 devices."""
