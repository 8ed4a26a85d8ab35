"""The nodes: thin shells round the core, and the only place that imports rclpy."""
