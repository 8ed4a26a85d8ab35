version: 1
about: Nobody answers. The drone tracks for a limited time, resumes, and leaves the alert open.
duration_s: 40
route_m: [[0, -2], [160, -2]]
figures:
  swimmer: {kind: life_jacket, at_m: [36, 2], drift_mps: 0.8, look: 2}
settings:
  decision: {max_unconfirmed_s: 10}
expect:
  rules: [AR1, LIMIT]
  open_alerts: 1
  final_mode: searching
  searched_m: [[70, -2]]
