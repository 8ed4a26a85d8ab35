"""Bags, videos and photos in; bags out."""
