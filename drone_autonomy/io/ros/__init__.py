"""What every node shares: the lifecycle, parameters, and values as rclpy messages."""
