# A value that a rule saw, as text.

string name
string value
