# Time passes, so that time-outs run while nothing else arrives.

string camera_fault  # Why perception has no frames, if it is running and says so.
string[] warnings    # What is wrong with the drone and does not stop it, such as a full disk.
