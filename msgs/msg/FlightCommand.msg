# What the aircraft should do now. It is repeated, so silence means: follow no target.

string SEARCH="search"          # Fly the search plan.
string HOLD="hold"              # Keep the place in view.
string TRACK="track"            # Follow the sighting.
string REPOSITION="reposition"  # Get a new view of it.

std_msgs/Header header
string action "search"
builtin_interfaces/Time frame_stamp  # Of the newest frame that this rests on. Zero if there is none.
int64 sighting -1  # -1 when there is no target.
Place[<=1] place
Box[<=1] box
uint32 viewpoint   # Counts the requests for more imagery, so that each gets a new view.
string camera_name  # The camera whose picture box and frame_stamp are of.
