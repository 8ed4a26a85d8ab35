# A rectangle in the pixels of the source image.

float64 left
float64 top
float64 width
float64 height
