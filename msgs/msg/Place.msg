# Where a person is on the ground, how sure that is, and how they drift.

LatLon position
float64 error_m  # The radius that holds the person 19 times in 20.
float64 drift_east_mps
float64 drift_north_mps
builtin_interfaces/Time seen  # When the person was seen there. Zero if unknown.
builtin_interfaces/Time aged  # The later time to which position and error_m were carried, or zero.
string caveat  # Why the radius is wider than the sensors alone would make it.
