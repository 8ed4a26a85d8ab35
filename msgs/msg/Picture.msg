# A candidate as the operator sees it.

std_msgs/Header header  # The stamp of the frame that it was cut from.
uint8[] crop_jpeg       # A close view.
uint8[] context_jpeg    # Its surroundings.
uint8[] embedding  # The encoder's features of the close-up, as signed bytes.
