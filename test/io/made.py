"""Small recordings, written with other code than that which reads them."""

from fractions import Fraction

import av
import numpy as np
from rosbags.rosbag2 import StoragePlugin, Writer
from rosbags.typesys import Stores, get_typestore

from drone_autonomy.core.settings.geo import GeoSettings
from drone_autonomy.io.messages.bags import ROSBAGS
from drone_autonomy.io.opening import ReadOptions, open_recording
from drone_autonomy.io.recording import Shot

START_S = 1_700_000_000
HERE = (41.67, -86.25)
JAZZY = get_typestore(Stores.ROS2_JAZZY)


def message(kind, stamp_s, store=JAZZY, **fields):
    return store.types[kind](header=ROSBAGS.header(stamp_s), **fields)


def noise(seed=0, width=64, height=48):
    return np.random.default_rng(seed).integers(0, 255, (height, width, 3), np.uint8)


def image(stamp_s, pixels=None, **changes):
    pixels = noise() if pixels is None else pixels
    height, width = pixels.shape[:2]
    fields = {"height": height, "width": width, "encoding": "bgr8", "step": 3 * width}
    fields |= {"is_bigendian": 0, "data": pixels.reshape(-1)}
    return message("sensor_msgs/msg/Image", stamp_s, **fields | changes)


def fix(stamp_s, latitude=HERE[0], longitude=HERE[1], status=0):
    return message(
        "sensor_msgs/msg/NavSatFix",
        stamp_s,
        status=JAZZY.types["sensor_msgs/msg/NavSatStatus"](status=status, service=1),
        latitude=latitude,
        longitude=longitude,
        altitude=250.0,
        position_covariance=np.zeros(9),
        position_covariance_type=0,
    )


def height(stamp_s, metres=30.0, store=JAZZY):
    fields = {"radiation_type": 0, "field_of_view": 0.0, "min_range": 0.0, "max_range": 200.0}
    fields |= {"variance": 0.0} if store is JAZZY else {}
    return message("sensor_msgs/msg/Range", stamp_s, store, range=metres, **fields)


def looking_down(stamp_s):
    down = JAZZY.types["geometry_msgs/msg/Quaternion"](x=-0.5, y=0.5, z=0.5, w=0.5)
    return message("geometry_msgs/msg/QuaternionStamped", stamp_s, quaternion=down)


def camera_info(stamp_s, width=64, height=48):
    return message(
        "sensor_msgs/msg/CameraInfo",
        stamp_s,
        height=height,
        width=width,
        distortion_model="plumb_bob",
        d=np.zeros(5),
        k=np.array([width, 0, width / 2, 0, width, height / 2, 0, 0, 1.0]),
        r=np.zeros(9),
        p=np.zeros(12),
        binning_x=0,
        binning_y=0,
        roi=JAZZY.types["sensor_msgs/msg/RegionOfInterest"](0, 0, 0, 0, do_rectify=False),
    )


def write_bag(folder, entries, storage="MCAP", compression=None, store=JAZZY):
    """Write (topic, arrival in seconds, message) entries."""
    writer = Writer(folder, version=9, storage_plugin=StoragePlugin[storage])
    if compression:
        writer.set_compression(*compression)
    with writer:
        connections = {}
        for topic, arrived_s, content in sorted(entries, key=lambda entry: entry[1]):
            kind = content.__msgtype__
            if topic not in connections:
                connections[topic] = writer.add_connection(topic, kind, typestore=store)
            writer.write(
                connections[topic], round(arrived_s * 1e9), store.serialize_cdr(content, kind)
            )
    return folder


def camera_entries(count, topic="/camera/image", fps=10, **size):
    stamps = [START_S + index / fps for index in range(count)]
    return [(topic, stamp, image(stamp, noise(n, **size))) for n, stamp in enumerate(stamps)]


def write_video(path, pictures, stamps_s=None, rotation=0):
    with av.open(str(path), "w") as container:
        stream = container.add_stream("libx264", rate=10, options={"preset": "ultrafast"})
        stream.height, stream.width = pictures[0].shape[:2]
        stream.codec_context.time_base = Fraction(1, 1000)
        if rotation:
            stream.set_display_rotation(rotation)
        for index, picture in enumerate(pictures):
            frame = av.VideoFrame.from_ndarray(picture, "bgr24")
            frame.pts = round(1000 * (stamps_s[index] if stamps_s else index / 10))
            container.mux(stream.encode(frame))
        container.mux(stream.encode(None))
    return path


def read(path, **choices):
    """Give a recording's frames, its other items, and its warnings."""
    with open_recording(path, GeoSettings(), ReadOptions(**choices)) as recording:
        items = list(recording.items)
    frames = [item.frame for item in items if isinstance(item, Shot)]
    return frames, [item for item in items if not isinstance(item, Shot)], recording.warnings
