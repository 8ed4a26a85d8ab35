# Figures that `make model` cannot refresh: they need a GPU, an autopilot, root or a long run, or
# do not depend on the network. Copy each from its command's output, then run `make page`.
reliability:
  - figure: >-
      On real photos, the taggers' AUROC is 0.97 for canopy (model-labelled), 0.74 for flood water,
      and, at ground level, 0.76 for fog, 0.95 for night and 0.90 for snow. These photos chose the design.
    command: python -m benchmarks.core.taggers $D
places:
  - figure: >-
      Of 10,000 **simulated** sightings from 60 m, 97.6% to 99.9% lie inside their radius, whether the
      telemetry is noisy, late or broken; the worst of 54 cases has 93%. With noisy telemetry the median
      radius is 7.6 m with terrain and 48 m without. The sensors err as the settings assume, and the
      checks were developed against this benchmark.
    command: python -m benchmarks.places
  - figure: >-
      In 18 real photos (Piero Toffanin, BSD-2), two views of one feature are placed a median 3.1 m
      apart, and their circles always overlap. The check that rights six wrong headings was written
      after seeing them.
    command: python -m benchmarks.overlaps FOLDER
finds:
  - figure: >-
      In 8,185 flights of **scripted** detections, with restarts, link cuts, fog and lost GPS, all 14,481
      people who were plainly in view for a second had an alert. One shared it with an overlapping neighbour.
    command: python -m benchmarks.core.finds --quick --first 40000 --flights 8185
  - figure: >-
      With boxes put on real overlapping photos, a neighbour 2 to 8 m away keeps their own find at least
      98.4% of the time, and up to 6.4% of spots become two finds. On **simulated** featureless ground,
      2 of 4,043 neighbours are merged, and a person makes 1.1 to 2.3 finds.
    command: python -m benchmarks.ground.search.merging $E/brighton $E/seneca
flight:
  - figure: >-
      ArduCopter 4.6.2 SITL and PX4 1.15 SIH pass all eleven trials, with no wind. On each, none of
      200 takeovers by the pilot is undone, under link delays of up to 2 s. A hold from 10 m/s
      stops within 30 m.
    command: drone-autonomy trials URL --seed 1
  - figure: >-
      With **rendered** pictures through the real nodes, a walker stays in every picture of a minute's
      track on both; on an overloaded computer, in 91.5%.
    command: python -m benchmarks.onboard.whole_loop PILOT_URL NODE_URL
speed:
  - figure: >-
      With AVX-512, the whole job on a real 1080p clip takes 29 ms. YOLO11n, only detecting, through
      Ultralytics on ONNX Runtime, takes **4.9 times** as long (aim 5). These are medians of three runs, which gave
      4.8 to 5.1. All of `replay` is 5.4 times as fast, and the job at 4K 9.3 times. YOLO26n in 8 bits on OpenVINO
      takes 1.9 times as long. Without AVX-512, one run gave 68 ms, and **4.3**, 4.3, 9.0 and 2.5 times.
      This release has not run on a GPU. On an H100, 0.2.0 took 6.4 ms against 6.9: **1.1 times** (aim 3).
    command: make bench
  - figure: >-
      The live network waits 3.1 ms between 720p frames (0.2.0: 10.1), given a spare core.
    command: python -m benchmarks.onboard.critical_path python -m benchmarks.onboard.live --set detector.threads=1
  - figure: A real 720p stream reaches the nodes in a median 33 ms by RTMP, and 100 ms by RTSP.
    command: python -m benchmarks.onboard.stream_delay --video CLIP --rate 15
  - figure: A card of 500 small rendered photos, with 10,000 finds, takes 147 s and 455 MB.
    command: python -m benchmarks.reports.card
  - figure: Deciding takes 0.7 ms with 30 candidates in view, and 2 s for 5,000 alerts.
    command: python -m benchmarks.core.rules
  - figure: >-
      On a busy core, a rendered photo of 12 megapixels replays in 3.4 s and one of 48 in 6.4 s.
    command: python -m benchmarks.reports.wide
  - figure: >-
      Fifteen minutes of two rendered 720p cameras, the gateway and injected faults (36,554 frames) bring no
      crash and lose none of 515 alerts. The decision is never silent for over 0.44 s. In the second half its
      memory levels off; perception's grows by 6 MB, slowing. The gateway, which keeps up to 5,000
      alerts, grows steadily by 6 MB.
    command: python -m benchmarks.onboard.soak --stream --minutes 15
station:
  - figure: >-
      On an emulated radio of 250 kbit/s with 10% loss, an alert reaches the screen in a median 0.6 s.
      None of 32 is lost or doubled across a 30 s cut.
    command: python -m benchmarks.ground.fleet radio
  - figure: >-
      Nor is any of 1,000 from 20 drones, across a cut and the killing of the station and five drones' nodes.
    command: python -m benchmarks.ground.fleet faults
  - figure: A search of 10,000 finds opens in 0.9 s, and a verdict takes 20 ms.
    command: python -m benchmarks.ground.console
  - figure: >-
      A made-up search of 100 km² takes 89 s to map, then 7 s an update, 26 s to export, and 1 GB.
    command: python -m benchmarks.ground.scale
