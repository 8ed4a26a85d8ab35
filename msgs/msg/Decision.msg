# One rule that fired.

std_msgs/Header header
string rule
string mode "searching"  # The mode that it left the drone in. See State.
string reason
string priority    # Of the alert that it raised, or empty.
int64 sighting -1  # -1 when it is about no person.
string alert_id    # Empty when it touched no alert.
Reading[] readings
