# One message to the operator. It is updated in place and may be sent again, so for each id
# keep the highest revision.

string NOTICE="notice"  # Tells, and asks nothing.
string LOW="low"
string HIGH="high"

string id  # Give this to the answer_alert service.
uint32 revision
builtin_interfaces/Time raised
builtin_interfaces/Time updated
string rule        # The rule that raised it, such as AR2.
string priority "low"
string reason
bool open true     # It still needs an answer.
int64 sighting -1  # -1 when it is about no person.
float64 score
float64 uncertainty
string posture "person"  # person, in_water, lying or upright.
Place[<=1] place
builtin_interfaces/Time deadline  # When the drone uses its best judgement. Zero if it is not waiting.
bool provisional   # The drone acted without an answer, and waits to be confirmed or refuted.
string verdict     # The operator's last answer, or empty.
Picture[] pictures  # The oldest first.
int64 run          # The run of perception that the sighting belongs to.
bool released      # The operator ended its track. That is no verdict on the sighting.
string search      # Its search. Empty until a station has been heard since it was raised.
string camera_name
float64 best_score  # The highest score that its sighting has had.
builtin_interfaces/Time seen  # When the person was last seen, or zero. The place has its own time.
LatLon[<=1] seen_from         # Where the drone was then.
float64[<=1] bearing_deg      # From there to the person, clockwise from north.
