"""The pure core: frames in, decisions out. It imports no ROS and reads no clock."""
