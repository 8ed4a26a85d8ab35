# Pinhole intrinsics for a picture of this width and height.

uint32 width
uint32 height
float64[2] focal_px   # x, then y.
float64[2] centre_px  # x, then y.
float64[] distortion  # OpenCV's terms.
bool fisheye          # The terms are those of the equidistant model.
