version: 1
about: In clear weather the drone finds a drifting swimmer, and follows them on its own.
duration_s: 42
route_m: [[0, -2], [160, -2], [160, 16], [0, 16]]
figures:
  swimmer: {kind: life_jacket, at_m: [40, 2], drift_mps: 0.8, look: 2}
  log: {kind: log, at_m: [14, 6], drift_mps: 0.8, look: 2}
  angler: {kind: standing, at_m: [140, 14], look: 1}
expect:
  rules: [AR1]
  follows: {figure: swimmer, for_s: 30, within_m: 3}
  final_mode: tracking
