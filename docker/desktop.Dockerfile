# ROS 2 Jazzy on the CPU: the ground station, replay, or a bench test of the onboard nodes.
FROM ros:jazzy-ros-base

# The ROS repository keeps only each package's newest version, so none can be pinned.
# hadolint ignore=DL3008
RUN apt-get update \
    && apt-get install --yes --no-install-recommends python3-venv ros-jazzy-vision-msgs \
    && rm -rf /var/lib/apt/lists/*

COPY . /opt/drone_autonomy/src
RUN /opt/drone_autonomy/src/docker/install.sh "/opt/ros/${ROS_DISTRO}" /opt/drone_autonomy

ENTRYPOINT ["/opt/drone_autonomy/src/docker/entrypoint.sh"]
CMD ["ros2", "launch", "drone_autonomy", "ground_station.launch.py"]
