# One possible person in one frame.

Box box
float64 score         # The calibrated probability that this is a person.
float64 epistemic     # Doubt from a lack of training data like this, in [0, 1].
float64 aleatoric     # Doubt that more training data would not remove, in [0, 1].
float64[4] box_sigma  # Standard deviations of left, top, width and height, in pixels.
string posture "person"  # person, in_water, lying or upright.
int64 track -1        # -1 when it belongs to no track.
