# Who flies the aircraft.

bool manual  # The pilot or an autopilot failsafe has taken over.
string reason
