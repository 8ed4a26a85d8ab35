# An answer that came through the answer_alert service, as it is recorded.

string alert_id
string verdict
string operator_name
string note
string answer_id
string seen_priority
int64 seen_revision -1
