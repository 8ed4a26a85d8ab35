# Opens a flight recording: all that the rules knew before their first input.

std_msgs/Header header
uint32 format_version
string flight         # The prefix of this run's alert ids.
string settings_json  # Every setting in force.
string rules          # The text of the rule file.
Alert[] alerts        # Those that were restored from the journal.
Supervision[<=1] orders  # The standing orders that were restored from the journal.
