<?xml version="1.0"?>
<package format="3">
  <name>drone_autonomy</name>
  <version>0.3.0</version>
  <description>Onboard autonomy for search-and-rescue drones that knows when it cannot see</description>
  <maintainer email="maintainers@example.org">drone_autonomy maintainers</maintainer>
  <license>Apache-2.0</license>

  <!-- The Python libraries are listed in setup.py: the distributions' own are too old. -->
  <exec_depend>diagnostic_msgs</exec_depend>
  <exec_depend>drone_autonomy_msgs</exec_depend>
  <exec_depend>geometry_msgs</exec_depend>
  <exec_depend>launch</exec_depend>
  <exec_depend>launch_ros</exec_depend>
  <exec_depend>rcl_interfaces</exec_depend>
  <exec_depend>rclpy</exec_depend>
  <exec_depend>ros2launch</exec_depend>
  <exec_depend>rosgraph_msgs</exec_depend>
  <exec_depend>sensor_msgs</exec_depend>
  <exec_depend>std_msgs</exec_depend>
  <exec_depend>vision_msgs</exec_depend>

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
