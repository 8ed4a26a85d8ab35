version: 1
about: >-
  Empty overalls pass for a person. The operator rejects them, the search resumes, and the next
  pass over them raises no second alert.
duration_s: 45
route_m: [[0, -2], [60, -2], [60, 4], [0, 4]]
figures:
  overalls: {kind: overalls, at_m: [36, 1], drift_mps: 0.1, look: 5}
operator:
  - {after: [AR1], verdict: reject, delay_s: 3}
expect:
  rules: [AR1, REJECT]
  alerts_about: {overalls: 1}
  final_mode: searching
  searched_m: [[66, -2]]
