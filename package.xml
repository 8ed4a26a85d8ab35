<?xml version="1.0"?>
<package format="3">
  <name>drone_autonomy</name>
  <version>0.1.0</version>
  <description>Onboard autonomy for search-and-rescue drones that knows when it cannot see</description>
  <maintainer email="maintainers@example.org">drone_autonomy maintainers</maintainer>
  <license>Apache-2.0</license>
  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
