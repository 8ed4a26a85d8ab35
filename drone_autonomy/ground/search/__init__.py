"""The search record: one search's area, sorties, finds, verdicts, map and log, in one folder."""
