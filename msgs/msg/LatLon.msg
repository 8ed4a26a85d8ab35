# A WGS 84 position.

float64 latitude_deg
float64 longitude_deg
