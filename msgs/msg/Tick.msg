# Time passes, so that time-outs run while nothing else arrives.

string camera_fault  # Why perception has no frames, if it is running and says so.
