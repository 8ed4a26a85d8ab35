"""What runs on the aircraft. It imports only `io` and `core`."""
