# Pinhole intrinsics for a picture of this width and height.

uint32 width
uint32 height
float64[2] focal_px   # x, then y.
float64[2] centre_px  # x, then y.
float64[] distortion  # OpenCV's terms.
bool fisheye          # The terms are those of the equidistant model.
float64 focal_sigma_share   # Doubt about the focal length beyond the usual, as a share of it.
float64 centre_sigma_share  # Doubt about the centre, as a share of the focal length.
