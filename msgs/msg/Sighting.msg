# One candidate across frames. It outlives a broken track.

int64 id
Box box        # Where it is in this frame, or where it should be if it was not seen.
float64 score  # Accumulated over frames. The rules read this.
float64 uncertainty
builtin_interfaces/Time first_seen
builtin_interfaces/Time last_seen
string posture "person"  # person, in_water, lying or upright.
Place[<=1] place
string no_place_reason  # Why place is empty.
Picture[<=1] picture    # A fresh picture. Most frames carry none, so keep the last.
float64 maturity 1.0      # From 0 in its first frame to 1 once it has been seen for long enough.
float64 best_score        # The highest score that it has had.
uint32 changes            # How often it has changed in look, size or motion.
float64[<=1] size_m       # Its longer side on the ground.
float64[<=1] bearing_deg  # From the drone to it, clockwise from north.
