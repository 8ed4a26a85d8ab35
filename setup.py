"""Package metadata, kept here because colcon on Humble reads no `[project]` table."""

import os
from glob import glob

from setuptools import find_packages, setup

NAME = "drone_autonomy"
NODES = {
    "camera": "onboard",
    "decision": "onboard",
    "gateway": "onboard",
    "mavlink": "onboard",
    "perception": "onboard",
    "ground_station": "reports",
    "player": "reports",
}
ALOFT = bool(os.environ.get("DRONE_AUTONOMY_ONBOARD"))
"""Install only what the aircraft's nodes load. Its ONNX Runtime is the GPU maker's build."""
ONBOARD = [
    "av>=14,<19",  # 19 drops `metadata_errors`, without which 18 fails on a title not in UTF-8
    "cryptography>=42",
    "lark>=1.2",
    "lz4>=4",
    "mcap>=1.2",
    "numpy>=1.24",
    "opencv-python-headless>=4.8",
    "pillow>=11",
    "pydantic>=2.9",
    "pymavlink>=2.4.41",
    "pyserial>=3.5",
    "pyyaml>=6",
    "rich>=13",
    "rosbags>=0.10.10",
    "typer>=0.29",
    "zstandard>=0.22",
]
GROUND = [
    "fastapi>=0.115",
    "jinja2>=3.1",
    "mgrs>=1.5",
    "onnxruntime>=1.21",
    "pyproj>=3.6",
    "rasterio>=1.3",
    "scipy>=1.10",
    "shapely>=2",
    "uvicorn>=0.30",
    "xstatic-leaflet>=1.9",
]


def package_files() -> list[str]:
    """Name each file, since the setuptools of Ubuntu 22.04 does not recurse `**`."""
    left_out = (".py", ".pyc", *([".safetensors"] if ALOFT else []))
    return [
        os.path.relpath(os.path.join(folder, name), NAME)
        for folder, _, names in os.walk(NAME, followlinks=True)
        for name in names
        if not name.endswith(left_out)
    ]


setup(
    name=NAME,
    version="0.3.0",
    description="Onboard autonomy for search-and-rescue drones that knows when it cannot see",
    license="Apache-2.0",
    python_requires=">=3.10",
    packages=find_packages(include=[NAME, f"{NAME}.*"]),
    package_data={NAME: package_files()},
    data_files=[
        ("share/ament_index/resource_index/packages", [f"resource/{NAME}"]),
        (f"share/{NAME}", ["package.xml"]),
        (f"share/{NAME}/launch", glob("launch/*.launch.py")),
        (f"share/{NAME}/config", glob("config/*.*")),
    ],
    install_requires=ONBOARD if ALOFT else ONBOARD + GROUND,
    extras_require={
        # ROS 2 as wheels, for laptops and CI. The aircraft uses its distribution's ROS.
        "ros": [
            "ros-jazzy-diagnostic-msgs",
            "ros-jazzy-rclpy[fastrtps]",
            "ros-jazzy-sensor-msgs",
        ],
        "evaluate": ["matplotlib>=3.8", "pycocotools>=2.0.8", "scikit-learn>=1.7", "threadpoolctl"],
        "train": ["onnx>=1.17", "safetensors>=0.4", "torch>=2.6,<2.14"],
        "test": [
            "httpx",
            "hypothesis",
            "import-linter",
            "mypy",
            "pymap3d",
            "pytest",
            "pytest-timeout",
            "ruff",
            "types-PyYAML",
        ],
        "browser": ["playwright"],
    },
    entry_points={
        "console_scripts": [
            "drone-autonomy = drone_autonomy.cli:main",
            *(f"{node}_node = {NAME}.{part}.{node}_node:main" for node, part in NODES.items()),
        ]
    },
)
