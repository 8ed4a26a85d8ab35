"""The telemetry and lens data that each maker's camera writes into its files."""
