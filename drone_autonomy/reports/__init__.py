"""What a flight leaves behind: logs, the report and exports."""
