version: 1
about: The drone flies through a fog bank, says so, and does not count that stretch as searched.
duration_s: 40
route_m: [[0, 0], [220, 0]]
speed_mps: 5
weather:
  - {kind: fog, severity: 0.8, east_m: [50, 110]}
expect:
  rules: [BLIND]
  told: [fog, does not count as searched]
  searched_m: [[30, 0], [175, 0]]
  unsearched_m: [[88, 0], [100, 4], [108, -4]]
  final_mode: searching
