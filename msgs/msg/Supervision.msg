# The ground station's heartbeat, with the operator's standing orders for this drone.

bool saturated                 # The operator cannot attend now: use your best judgement.
bool always_ask                # Never start to track without asking.
float64[<=1] detect_threshold  # Replaces decision.detect_threshold where it is given.
string[] yielded_alerts        # This drone's alerts about people whom another drone tracks.
bool attended true             # False while the ground station runs with no console open.
string search                  # The id of the search that the station has open.
