# Conditions that the operator, a sensor or a weather service reports.

string source        # A new report replaces the last one from the same source.
string[] conditions  # Such as "snow" or "fog". Empty withdraws the report.
