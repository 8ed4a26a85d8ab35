version: 1
about: >-
  A training dummy looks just like a person. The operator rejects it, the search resumes, and the
  next pass over it raises no second alert.
duration_s: 45
route_m: [[0, -2], [60, -2], [60, 4], [0, 4]]
figures:
  dummy: {kind: life_jacket, at_m: [36, 1], drift_mps: 0.1, look: 2}
operator:
  - {after: [AR1], verdict: reject, delay_s: 3}
expect:
  rules: [AR1, REJECT]
  alerts_about: {dummy: 1}
  final_mode: searching
  searched_m: [[66, -2]]
