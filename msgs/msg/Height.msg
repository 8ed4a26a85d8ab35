# One measurement of the aircraft's height.

string above  # ground, takeoff, sea_level or ellipsoid.
float64 metres
float64 sigma_m
