"""Ways to spoil a picture. Each takes float pixels in [0, 255], a severity and a generator."""
