"""Rendered scenes for training, a rendered river flight, and the Gazebo scenarios."""
