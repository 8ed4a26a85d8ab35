version: 1
about: The camera fails during a track. The drone follows no stale target, and tells the operator.
duration_s: 22
route_m: [[0, -2], [160, -2]]
figures:
  swimmer: {kind: life_jacket, at_m: [36, 2], drift_mps: 0.8, look: 2}
camera_fails_s: 14
expect:
  rules: [AR1, SILENT]
  told: [cannot see]
  holds: true
