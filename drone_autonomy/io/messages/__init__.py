"""Values as ROS 2 messages, for live nodes and for bags. Nothing here needs ROS."""
