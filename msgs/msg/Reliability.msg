# How far the drone's vision can be trusted in one frame.

string CONFIDENT="confident"
string UNCERTAIN="uncertain"
string NO_CONFIDENCE="no_confidence"

float64 uncertainty              # In [0, 1]. It has meaning on a frame with no detection too.
float64[2] uncertainty_interval  # Low, then high.
string level "no_confidence"     # The uncertainty after the hysteresis band.
float64 coverage                 # How well the training data covers this scene, in [0, 1].
float64 expected_recall          # The chance that a person in view would be detected.
bool loss_of_reliability true
string[] reasons                 # Why trust is lost or lowered, the weightiest first.
Covariate[] covariates
string[] causes                  # What each reason is about, without its figures.
uint8[] recall_by_region         # Expected recall in 9 rows of 16 regions, from 0 to 255.
