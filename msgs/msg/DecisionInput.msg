# One input to the rules, as it is recorded. Exactly one list is filled.

std_msgs/Header header  # The decision node's clock when the input arrived.
Observation[<=1] observation
Answer[<=1] answer
Supervision[<=1] supervision
Authority[<=1] authority
Tick[<=1] tick
