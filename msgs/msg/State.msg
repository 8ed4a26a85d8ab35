# The drone at a glance.

string SEARCHING="searching"
string AWAITING_OPERATOR="awaiting_operator"
string GATHERING_IMAGERY="gathering_imagery"
string TRACKING="tracking"
string REACQUIRING="reacquiring"
string MANUAL="manual"

std_msgs/Header header
string mode "searching"
string rule          # The rule that set the mode.
int64 target -1      # The sighting that the drone tracks or asks about, or -1.
string target_alert  # That sighting's alert, or empty.
Place[<=1] target_place  # Where the target is now.
bool provisional     # It tracks on its best judgement, and nobody has confirmed.
string level "no_confidence"  # See Reliability.
bool loss_of_reliability true
string[] reasons
bool operator_connected
float64 detect_threshold  # The one in force.
bool always_ask
LatLon[<=1] position      # The drone's own.
string search             # The search that the drone last heard of.
float64 alert_threshold   # The operator's detect_threshold must be above this.
string[] warnings         # What is wrong with the drone and does not stop it.
