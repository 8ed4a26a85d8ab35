"""What a process must settle before ROS starts in it."""

import ctypes
import os
from pathlib import Path

SHARED_MEMORY_PROFILE = Path(__file__).with_name("shared_memory.xml")
"""The Fast DDS profile that a publisher of raw images needs."""
LOOPBACK_PROFILE = Path(__file__).with_name("loopback.xml")
IMAGE_RECEIVER_PROFILE = Path(__file__).with_name("image_receiver.xml")
PROFILE_VARIABLE = "FASTRTPS_DEFAULT_PROFILES_FILE"
RANGE_VARIABLE = "ROS_AUTOMATIC_DISCOVERY_RANGE"
FAULT_VARIABLE = "DRONE_AUTONOMY_FAULT_FILE"
"""Names a file in which a node leaves, for its supervisor, why it could not go on."""
REFUSED = 2
"""The exit status of a node that was given something it cannot run with."""

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3


def localhost_only() -> dict[str, str]:
    """Give the variables that keep discovery on this computer."""
    if os.environ.get("ROS_DISTRO") == "humble":
        return {"ROS_LOCALHOST_ONLY": "1"}
    return {RANGE_VARIABLE: "LOCALHOST"}


def loopback_only(profile: Path = LOOPBACK_PROFILE) -> dict[str, str]:
    """Give the variables under which no other computer can reach a node, even by its address."""
    variables = localhost_only()  # enough for Humble and Cyclone DDS, which then bind to loopback
    is_fast_dds = "fastrtps" in (os.environ.get("RMW_IMPLEMENTATION") or "fastrtps")
    if is_fast_dds and RANGE_VARIABLE in variables:
        variables[RANGE_VARIABLE] = "SYSTEM_DEFAULT"  # any other adds a transport to the profile's
    profiles = dict.fromkeys((PROFILE_VARIABLE, "FASTDDS_DEFAULT_PROFILES_FILE"), str(profile))
    return {**variables, **profiles, "ROS_STATIC_PEERS": ""}


def camera_environment() -> dict[str, str]:
    """Give the variables for a process that feeds images to the nodes."""
    return {**localhost_only(), PROFILE_VARIABLE: str(SHARED_MEMORY_PROFILE)}


def reuse_large_buffers() -> None:
    """Stop glibc from giving each frame's memory back to the kernel, which triples its cost."""
    libc = ctypes.CDLL(None)
    libc.mallopt(_M_MMAP_THRESHOLD, 32 << 20)
    libc.mallopt(_M_TRIM_THRESHOLD, 256 << 20)
