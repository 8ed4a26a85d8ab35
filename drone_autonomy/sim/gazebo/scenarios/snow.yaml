version: 1
about: In snow the drone asks first. The operator wants another view, then confirms, and it tracks.
duration_s: 30
route_m: [[0, -2], [160, -2], [160, 16], [0, 16]]
figures:
  swimmer: {kind: life_jacket, at_m: [36, 0], drift_mps: 0.5, look: 2}
# No model sees through a gust, and any sees in a lull, which is too short to regain trust in.
weather:
  - {kind: snow, severity: 0.15, look: 1}
  - {kind: snow, severity: 1, look: 3, lull_s: 1}
operator:
  - {after: [AR2], verdict: more_imagery}
  - {after: [ASK-AGAIN], verdict: confirm}
expect:
  rules: [AR2, IMAGERY, ASK-AGAIN, CONFIRM]
  never: [AR1]
  new_view_deg: 45
  follows: {figure: swimmer, for_s: 5, within_m: 3}
  final_mode: tracking
