import io
import math
import struct
from datetime import datetime, timezone

import cv2
import numpy as np
import PIL.Image
import pytest
from PIL.ExifTags import GPS, IFD, Base

from drone_autonomy.core.geo.rotation import to_compass
from drone_autonomy.core.settings.camera import CameraSettings
from drone_autonomy.core.settings.geo import GeoSettings
from drone_autonomy.core.types.frames import Datum
from drone_autonomy.io.photos import read_photos
from drone_autonomy.io.telemetry import photo_lens
from test.io.made import noise

GROUND = cv2.resize(noise(0, 8, 6), (400, 300))
LENS = {Base.FocalLengthIn35mmFilm: 24, Base.ExifImageWidth: 400, Base.ExifImageHeight: 300}
FOCAL_PX = 500 * 24 / 43.27
DJI = {
    "GpsLatitude": "+47.25",
    "GpsLongitude": "-11.5",
    "RelativeAltitude": "+60.0",
    "GimbalYawDegree": "+70.0",
    "GimbalPitchDegree": "-60.0",
    "GimbalRollDegree": "+1.0",
}


def attributes(prefix="drone-dji", **changes):
    return " ".join(f'{prefix}:{name}="{value}"' for name, value in (DJI | changes).items())


def elements(prefix, **values):
    return "".join(f"<{prefix}:{name}>{value}</{prefix}:{name}>" for name, value in values.items())


def save(path, xmp=None, pixels=GROUND, shot=LENS, main=(), gps=None, thumbnail=None):
    exif = PIL.Image.Exif()
    exif.update(dict(main) | {IFD.Exif: shot} | ({IFD.GPSInfo: gps} if gps else {}))
    data = exif.tobytes() if thumbnail is None else with_thumbnail(exif.tobytes(), thumbnail)
    PIL.Image.fromarray(pixels).save(path, exif=data, xmp=(xmp or attributes()).encode())
    return path


def with_thumbnail(exif, pixels):
    """Chain a second directory, which Pillow does not write, to big-endian EXIF."""
    PIL.Image.fromarray(cv2.resize(pixels, (160, 120))).save(jpeg := io.BytesIO(), "JPEG")
    tiff = bytearray(exif[6:])
    struct.pack_into(">I", tiff, 10 + 12 * tiff[9], len(tiff))
    entries = (513, 4, 1, len(tiff) + 30, 514, 4, 1, jpeg.tell())
    return exif[:6] + tiff + struct.pack(">HHHIIHHIII", 2, *entries, 0) + jpeg.getvalue()


def read(*paths, **lens):
    recording = read_photos(list(paths), None, [], GeoSettings(), CameraSettings(**lens))
    return list(recording.items), recording.warnings


def frame_of(path, **lens):
    return read(path, **lens)[0][0].frame


SKYDIO = elements("drone-skydio", Latitude=47.25, Longitude=-11.5, AbsoluteAltitude=760)
ANGLES = {"Roll": 1, "Pitch": -60, "Yaw": 70}
MAKERS = {
    "DJI": (attributes(), {Datum.TAKEOFF: 60}),
    "DJI, edited": (elements("drone-dji", **DJI), {Datum.TAKEOFF: 60}),
    "DJI XT S": (attributes("DJI", AbsoluteAltitude="-29.44", RtkFlag="0"), {Datum.TAKEOFF: 60}),
    "DJI with RTK": (
        attributes(RelativeAltitude="-12.5", AbsoluteAltitude="808", RtkFlag="50"),
        {Datum.TAKEOFF: -12.5, Datum.ELLIPSOID: 808},
    ),
    "Autel": (attributes("drone").replace("Longitude", "Longtitude"), {Datum.TAKEOFF: 60}),
    "Skydio 2": (
        SKYDIO + '<drone-skydio:CameraOrientationFLU drone-skydio:Pitch="60"/>'
        '<drone-skydio:CameraOrientationNED drone-skydio:Roll="1" drone-skydio:Pitch="-60" '
        'drone-skydio:Yaw="70"/><drone-skydio:VehicleOrientationNED drone-skydio:Yaw="5"/>',
        {Datum.SEA_LEVEL: 760},
    ),
    "Skydio X2": (
        SKYDIO + '<drone-skydio:CameraOrientationNED rdf:parseType="Resource">'
        f"{elements('drone-skydio', **ANGLES)}</drone-skydio:CameraOrientationNED>"
        + elements("drone-skydio", Yaw=5),
        {Datum.SEA_LEVEL: 760},
    ),
    "Parrot Anafi": (
        elements("exif", GPSLatitude="47,15.0N", GPSLongitude="11,30.0W")
        + elements("Camera", Pitch=30, AboveGroundAltitude="3932160/65536")
        + elements("drone-parrot", **{f"Camera{axis}Degree": n for axis, n in ANGLES.items()}),
        {Datum.TAKEOFF: 60},
    ),
}


@pytest.mark.parametrize("maker", MAKERS)
def test_each_makers_tags_give_the_same_pose(tmp_path, maker):
    xmp, heights = MAKERS[maker]
    pose = frame_of(save(tmp_path / "a.jpg", xmp, main={Base.Make: maker})).pose
    assert pose.position == (47.25, -11.5)
    assert [math.degrees(each) for each in to_compass(pose.camera_enu)] == pytest.approx(
        [70, -60, 1]
    )
    assert {each.above: each.metres for each in pose.heights} == heights


@pytest.mark.parametrize(
    "xmp",
    [
        elements("Camera", **ANGLES),
        attributes(GimbalReverse="1"),
        attributes(GimbalPitchDegree="-600"),
        attributes(GimbalYawDegree="nan"),
        attributes(GimbalYawDegree="0", GimbalPitchDegree="0", GimbalRollDegree="0"),
    ],
)
def test_angles_whose_meaning_is_in_doubt_are_not_used(tmp_path, xmp):
    assert frame_of(save(tmp_path / "a.jpg", xmp)).pose.camera_enu is None


@pytest.mark.parametrize(
    ("shot", "lens", "focal_px"),
    [
        (LENS, {"horizontal_fov_deg": 20}, FOCAL_PX),
        (LENS | {Base.DigitalZoomRatio: 2.0}, {}, 2 * FOCAL_PX),
        (LENS | {Base.DigitalZoomRatio: 1000}, {}, FOCAL_PX),
        (
            {
                Base.FocalLength: 19.0,
                Base.FocalPlaneXResolution: 254.0,
                Base.FocalPlaneResolutionUnit: 2,
            },
            {},
            190,
        ),
        ({Base.FocalLength: 19.0}, {"horizontal_fov_deg": 90}, 200),
    ],
)
def test_the_lens_comes_from_the_tags_or_else_from_the_user(tmp_path, shot, lens, focal_px):
    camera = frame_of(save(tmp_path / "a.jpg", shot=shot), **lens).camera
    assert camera.focal_px == pytest.approx((focal_px, focal_px))


def test_distortion_is_undone_only_where_the_camera_left_it_in(tmp_path):
    data = "2018-09-04;268.0,267.0,1.5,-2.0,-0.27,0.11,0.0,0.0,-0.03"
    warped, dewarped, unstated = (
        frame_of(save(tmp_path / "a.jpg", attributes(DewarpFlag=flag, DewarpData=text))).camera
        for flag, text in ((0, data), (1, data), (0, "2018-09-04;1,2"))
    )
    assert (warped.focal_px, warped.centre_px) == ((268, 267), (201.5, 148))
    assert warped.distortion == (-0.27, 0.11, 0, 0, -0.03)
    assert (dewarped.distortion, dewarped.focal_sigma_share) == ((), 0)
    assert unstated.focal_sigma_share == photo_lens.WARPED_SIGMA_SHARE


@pytest.mark.parametrize(
    ("changes", "why"),
    [
        ({"pixels": GROUND[:225]}, photo_lens.CROPPED),
        ({"pixels": GROUND[:190], "shot": LENS | {Base.ExifImageHeight: 190}}, photo_lens.CROPPED),
        ({"pixels": GROUND[:150, :200], "thumbnail": GROUND}, photo_lens.CROPPED),
        ({"pixels": np.rot90(GROUND, 2), "thumbnail": GROUND}, photo_lens.CROPPED),
        ({"xmp": attributes() + ' crs:HasCrop="True"'}, photo_lens.CROPPED),
        ({"pixels": np.rot90(GROUND)}, photo_lens.TURNED),
        ({"main": {Base.Orientation: 3}}, photo_lens.TURNED),
        ({"shot": {Base.FocalLength: 19.0}}, photo_lens.NO_LENS),
    ],
)
def test_a_picture_that_its_tags_do_not_describe_has_no_lens_and_is_named(tmp_path, changes, why):
    (shot,), warnings = read(save(tmp_path / "a.jpg", **changes))
    assert shot.frame.camera is None
    assert warnings == [f"a.jpg gives no places: {why}"]


def test_a_smaller_photo_may_be_a_crop_unless_its_thumbnail_agrees(tmp_path):
    half = cv2.resize(GROUND, (200, 150))
    sure, unsure = (
        frame_of(save(tmp_path / "a.jpg", pixels=half, thumbnail=each)).camera
        for each in (GROUND, None)
    )
    assert sure.focal_px[0] == unsure.focal_px[0] == pytest.approx(FOCAL_PX / 2)
    assert sure.centre_sigma_share == 0
    assert 2.5 * unsure.centre_sigma_share > 125 / FOCAL_PX  # a corner's centre from the whole's


def test_a_fix_that_jumps_between_two_photos_that_agree_is_not_used(tmp_path):
    paths = [
        save(
            tmp_path / f"{index}.jpg",
            attributes(GpsLatitude=47.25 + north_m / 111_176),
            shot=LENS | {Base.DateTimeOriginal: f"2026:05:04 10:00:0{2 * index}"},
        )
        for index, north_m in enumerate([0, 20, 340, 60, 80])
    ]
    shots, (warning,) = read(*paths)
    assert [bool(shot.frame.pose.position) for shot in shots] == [1, 1, 0, 1, 1]
    assert warning.startswith("2.jpg gives no places")


@pytest.mark.parametrize(
    ("zone", "gps", "taken"),
    [
        ("+02:00", None, datetime(2026, 5, 4, 8, 0, 0, 250_000, timezone.utc)),
        (
            "",
            {GPS.GPSDateStamp: "2026:05:04", GPS.GPSTimeStamp: (7.0, 30.0, 0.0)},
            datetime(2026, 5, 4, 7, 30, tzinfo=timezone.utc),
        ),
        ("   :  ", None, datetime.fromisoformat("2026-05-04 10:00:00.250")),
    ],
)
def test_the_time_has_a_zone_only_if_the_photo_gives_one(tmp_path, zone, gps, taken):
    times = {Base.DateTimeOriginal: "2026:05:04 10:00:00", Base.SubsecTimeOriginal: "25"}
    path = save(tmp_path / "a.jpg", shot=times | {Base.OffsetTimeOriginal: zone}, gps=gps)
    (shot,), _ = read(path)
    assert shot.taken == taken
    assert shot.frame.utc_s == (taken.timestamp() if taken.tzinfo else None)


def lane(folder, yaw_deg, height_m=60.0):
    """Save three photos, 20 m apart northward, of ground 60 m below a camera that heads north."""
    land, step_px = cv2.resize(noise(1, 80, 100), (400, 500)), round(20 / 60 * FOCAL_PX)
    tags = {"GimbalYawDegree": yaw_deg, "GimbalPitchDegree": -90, "GimbalRollDegree": 0}
    return [
        save(
            folder / f"{index}.jpg",
            attributes(GpsLatitude=47.25 + 20 * index / 111_176, RelativeAltitude=height_m, **tags),
            land[(2 - index) * step_px :][:300],
        )
        for index in range(3)
    ]


@pytest.mark.parametrize("yaw_deg", [0, 180])
def test_overlapping_photos_confirm_a_height_and_right_a_heading_half_a_turn_out(tmp_path, yaw_deg):
    shots, warnings = read(*lane(tmp_path, yaw_deg))
    for pose in (shot.frame.pose for shot in shots):
        assert to_compass(pose.camera_enu)[0] == pytest.approx(0, abs=1e-6)
        assert {each.above for each in pose.heights} == {Datum.TAKEOFF, Datum.GROUND}
    assert warnings == []


def test_a_height_that_the_overlap_contradicts_stays_a_height_above_takeoff(tmp_path):
    shots, _ = read(*lane(tmp_path, 0, height_m=100))
    assert {each.above for shot in shots for each in shot.frame.pose.heights} == {Datum.TAKEOFF}


def test_a_heading_that_the_overlap_contradicts_gives_no_places(tmp_path):
    shots, (warning,) = read(*lane(tmp_path, 90))
    assert {shot.frame.pose.camera_enu for shot in shots} == {None}
    assert warning.startswith("0.jpg (and 2 more) gives no places")


def test_a_damaged_photo_is_searched_but_not_placed(tmp_path):
    content = bytearray(save(tmp_path / "a.jpg", pixels=noise(0, 400, 300)).read_bytes())
    content[20_480:24_576] = bytes(4096)
    (tmp_path / "a.jpg").write_bytes(content)
    (shot,), warnings = read(tmp_path / "a.jpg")
    assert shot.frame.fault
    assert shot.frame.camera is None
    assert warnings[0].startswith("a.jpg is damaged")
