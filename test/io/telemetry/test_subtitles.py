import math
from itertools import product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from drone_autonomy.core.geo.rotation import to_compass
from drone_autonomy.io.telemetry.subtitles import read_cues

seeded = settings(derandomize=True, deadline=None, database=None, max_examples=150)

DIALECTS = [
    "[latitude: {lat}] [longitude: {lon}] [rel_alt: 31.5 abs_alt: 250.0]",
    "[longtitude : {lon}] [latitude : {lat}] [rel_alt : 31.5]",
    "HOME(1.0000,2.0000) 2017.08.05 14:11:51\nGPS({lon},{lat},16) BAROMETER:31.5",
    "GPS({lon},{lat},16) Hb:31.5 Hs:1.9",
    "F/2.8, SS 30.15, ISO 260, GPS ({lon}, {lat}, 17), D 221.21m, H 31.50m, H.S 2.00m/s",
    "GPS({lat},{lon},0.0M) BAROMETER:31.5M",
]


def cues(text):
    return list(read_cues(text))


def cue(body):
    return cues(f"1\n00:01:02,500 --> 00:01:03,000\n{body}\n")[0]


@seeded
@given(st.sampled_from(DIALECTS), st.floats(-89, 89), st.floats(-179, 179))
def test_every_dialect_gives_the_place_that_was_written(dialect, lat, lon):
    lat, lon = round(lat, 6), round(lon, 6)
    found = cue(dialect.format(lat=f"{lat:.6f}", lon=f"{lon:.6f}"))
    assert (found.stamp_s, found.height_m) == (62.5, 31.5)
    assert found.position == ((lat, lon) if lat or lon else None)


@pytest.mark.parametrize("dialect", DIALECTS)
def test_a_file_or_a_line_cut_anywhere_gives_the_right_position_or_none(dialect):
    text = "1\n00:00:00,000 --> 00:00:01,000\n" + dialect.format(lat="41.671234", lon="-86.251234")
    for end, rest in product(range(len(text)), ("", "\n\n2\n", " </font>\n", " [iso: 100]\n")):
        for found in cues(text[:end] + rest):
            assert found.position in {None, (41.671234, -86.251234)}
            assert found.height_m in {None, 31.5}


@seeded
@given(st.lists(st.text() | st.sampled_from([*DIALECTS, "GPS(", "1e9", "99.9,", "\n2\n", ")"])))
def test_any_text_gives_a_place_on_earth_or_none(parts):
    for found in cues("1\n00:00:00,000 --> 00:00:01,000\n" + "".join(parts)):
        latitude, longitude = found.position or (0, 0)
        assert abs(latitude) <= 90
        assert abs(longitude) <= 180


@pytest.mark.parametrize(
    "body", ["GPS(N/A,N/A,0)", "GPS(47.4692,8.2090,69.800)", "[latitude: 95.0] [longitude: 8.0]"]
)
def test_a_missing_or_ambiguous_position_is_none(body):
    assert cue(body).position is None


def test_altitude_above_the_sea_is_not_taken_for_a_height():
    assert cue("[altitude: 213.98] [abs_alt: 250.0]").height_m is None


@pytest.mark.parametrize(
    "body",
    [
        "[gb_yaw: -76.0 gb_pitch: -27.3 gb_roll: 0.0]",
        "F.PRY (-8.9°, 2.9°, -75.0°), G.PRY (-27.3°, 0.0°, -76.0°)",
    ],
)
def test_the_gimbal_is_read(body):
    angles = map(math.degrees, to_compass(cue(body).camera_enu))
    assert list(angles) == pytest.approx([-76, -27.3, 0])


@pytest.mark.parametrize(
    ("body", "focal"),
    [
        ("[focal_len : 240] [dzoom_ratio: 10000, delta:0]", 24),
        ("[focal_len: 24.00] [dzoom_ratio: 1.00]", 24),
        ("[focal_len: 24.00] [dzoom_ratio: 2.00]", 48),
        ("[focal_len: 52.00] [dzoom: 1.79] \n\n0\n[dzoom_ratio: 17871, delta:0]", 93.08),
        ("[focal_len : 240] [dzoom_ratio: 20000, delta:0]", 48),
    ],
)
def test_the_zoom_lengthens_the_lens(body, focal):
    assert cue(body).focal_35mm * cue(body).zoom == pytest.approx(focal)


@pytest.mark.parametrize("zoom", ["[dzoom: 1", "[dzoom: 100]", "[dzoom: 0.00]"])
def test_a_zoom_that_cannot_be_read_gives_no_lens(zoom):
    assert cue(f"[focal_len: 24.00] {zoom}").focal_35mm is None


@pytest.mark.parametrize(
    ("home", "found"), [("8.21,47.47", (47.47, 8.21)), ("47.47,8.21", (47.47, 8.21)), ("0,0", None)]
)
def test_the_launch_point_is_read_in_either_order(home, found):
    assert cue(f"HOME({home}) GPS(8.2090,47.4692,16)").home == found


REAL = {
    "Avata360_clip.SRT": (53.365080, 6.460739),
    "air3S_clip.SRT": (34.270373, -84.176160),
    "air3_clip.SRT": (59.1111, 18.2222),
    "avata2_clip.SRT": (39.906217, 116.391305),
    "mini4pro_clip.SRT": (59.0, 18.0),
    "neo2_clip.SRT": (45.607181, 13.753860),
    "neo2_clip_nogps.SRT": (32.848932, -84.861966),  # after cues that say 0, 0
    "MAVIC3.srt": (3.41531, -3.37440),
    "air2s.srt": (41.424724, 2.234156),
    "broken_empty.SRT": None,
    "broken_empty2.SRT": None,
    "broken_incomplete.SRT": (-34.7383, -58.4563),
    "broken_incomplete2.SRT": (-34.869950, -57.823395),
    "m2zoom.SRT": (31.452012, 74.398751),
    "matrice_300.srt": (36.6146, -6.1120),
    "mavic_2_style.SRT": (-20.2533, 149.0251),
    "mavic_2pro_new.SRT": (-35.080155, -60.286702),
    "mavic_air.SRT": None,
    "mavic_mini.SRT": (48.0771, -121.7458),
    "mavic_pro.SRT": (-20.2533, 149.0251),
    "mavic_pro_buggy.SRT": (42.4668, -1.2218),
    "mix_p4rtk_mavic2pro.srt": (-34.650200, -59.409424),
    "old_format.SRT": (-20.2533, 149.0251),
    "p4_rtk.SRT": (-34.237922, -58.851745),
    "p4p_sample.SRT": (47.4692, 8.2090),
}


@pytest.mark.parametrize("name", REAL)
def test_real_files_start_at_the_right_place_and_stay_near_it(shared_data, name):
    text = next(shared_data.glob(f"telemetry/srt_*/{name}")).read_text("utf-8-sig")
    positions = [found.position for found in cues(text[:300_000]) if found.position]
    assert next(iter(positions), None) == REAL[name]
    assert all(math.dist(position, REAL[name]) < 0.1 for position in positions)
