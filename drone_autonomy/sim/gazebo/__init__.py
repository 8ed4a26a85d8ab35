"""The river in Gazebo, with a quadrotor over it, and the scenarios that are flown there."""
