about: A jacket in the river, a swimmer in clear weather, and another in snow.
duration_s: 50
route_m: [[0, 0], [230, 0]]
figures:
  log: {kind: log, at_m: [18, 6], drift_mps: 0.5, look: 2}
  jacket: {kind: clothes, at_m: [34, -4], drift_mps: 0.5, look: 1}
  swimmer: {kind: swimmer, at_m: [58, 3], drift_mps: 0.5, look: 1}
  swimmer_in_snow: {kind: life_jacket, at_m: [108, -2], drift_mps: 0.5, look: 2}
weather:
  - {kind: snow, severity: 0.6, east_m: [88, 170], look: 0}
operator:
  - {after: [AR1], verdict: confirm, delay_s: 3}
  - {after: [CONFIRM], verdict: release, delay_s: 3}
  - {after: [AR2], verdict: confirm, delay_s: 3}
expect:
  rules: [AR3, AR1, RELEASE, BLIND, AR2, CONFIRM]
  final_mode: tracking
