about: A jacket that rolls up in the current, a swimmer in clear weather, and another in snow.
duration_s: 41
route_m: [[0, 0], [230, 0]]
speed_mps: 5
figures:
  log: {kind: log, at_m: [24, 6], drift_mps: 0.5, look: 0}
  jacket: {kind: clothes, at_m: [11, -4], drift_mps: 0.5, look: 1}
  swimmer: {kind: swimmer, at_m: [46, 2], drift_mps: 0.5, look: 2}
  swimmer_in_snow: {kind: life_jacket, at_m: [95, -2], drift_mps: 0.5, look: 8}
# No model sees through a gust, and any sees in a lull, which is too short to regain trust in.
weather:
  - {kind: snow, severity: 0.15, east_m: [64, 170], look: 1}
  - {kind: snow, severity: 1, east_m: [64, 170], look: 3, lull_s: 1}
operator:
  - {after: [AR1], verdict: confirm}
  - {after: [CONFIRM], verdict: release}
  - {after: [AR2], verdict: confirm, delay_s: 3}
expect:
  rules: [AR3, AR1, RELEASE, BLIND, AR2, CONFIRM]
  follows: {figure: swimmer_in_snow, for_s: 2, within_m: 3}
  final_mode: tracking
