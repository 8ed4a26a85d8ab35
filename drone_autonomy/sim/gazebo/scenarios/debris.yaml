version: 1
about: >-
  Empty overalls pass for a person. The operator rejects them, the search resumes, and the next
  pass over them raises no second alert.
duration_s: 55
route_m: [[0, -2], [60, -2], [60, 4], [0, 4]]
figures:
  overalls: {kind: overalls, at_m: [36, 1], drift_mps: 0.1, look: 1}
operator:
  - {after: [AR1, AR2, AR3], verdict: reject, delay_s: 3}
expect:
  rules: [REJECT]
  most_sighting_alerts: 1
  final_mode: searching
  searched_m: [[66, -2]]
