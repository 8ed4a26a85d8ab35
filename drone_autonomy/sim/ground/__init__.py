"""What figures stand on or float in. Pictures here are float BGR in [0, 1]."""
