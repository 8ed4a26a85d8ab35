# JetPack 6 and ROS 2 Humble. Build it on the Jetson, from the repository's root.
FROM nvcr.io/nvidia/l4t-jetpack:r36.4.0

ARG DEBIAN_FRONTEND=noninteractive
ARG ROS_APT_SOURCE=1.1.0
ENV ROS_DISTRO=humble LANG=C.UTF-8

ADD https://github.com/ros-infrastructure/ros-apt-source/releases/download/${ROS_APT_SOURCE}/ros2-apt-source_${ROS_APT_SOURCE}.jammy_all.deb /tmp/ros.deb
# The ROS repository keeps only each package's newest version, so none can be pinned.
# hadolint ignore=DL3008
RUN dpkg --install /tmp/ros.deb && rm /tmp/ros.deb \
    && apt-get update \
    && apt-get install --yes --no-install-recommends \
        build-essential python3-colcon-common-extensions python3-dev python3-venv \
        ros-humble-ros-base ros-humble-vision-msgs \
    && rm -rf /var/lib/apt/lists/*

# PyPI has no GPU build of ONNX Runtime for a Jetson. NVIDIA's is built against NumPy 1.
ARG ONNXRUNTIME_INDEX=https://pypi.jetson-ai-lab.io/jp6/cu126
COPY docker/entrypoint.sh /opt/drone_autonomy/src/docker/
# The checkout is only mounted, so its training weights stay out of the image.
RUN --mount=target=/checkout,rw /checkout/docker/install.sh "/opt/ros/${ROS_DISTRO}" /opt/drone_autonomy

ENTRYPOINT ["/opt/drone_autonomy/src/docker/entrypoint.sh"]
CMD ["ros2", "launch", "drone_autonomy", "autonomy.launch.py"]
