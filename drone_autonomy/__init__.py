"""Onboard autonomy for search-and-rescue drones that knows when it cannot see."""
