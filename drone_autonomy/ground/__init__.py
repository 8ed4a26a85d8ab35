"""What runs on the ground: the station, its console, the search map and the exports."""
