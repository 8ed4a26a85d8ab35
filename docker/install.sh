#!/bin/bash
# Builds this checkout against an installed ROS 2, in or outside a container.
# usage: install.sh ROS_PREFIX WORKSPACE
# With ONNXRUNTIME_INDEX set, it builds for an aircraft: only what the nodes load, and
# onnxruntime-gpu from that index.
set -eo pipefail

ros=${1:?give the prefix of ROS, such as /opt/ros/humble}
workspace=$(realpath -m "${2:?give a folder to build in}")
checkout=$(realpath "$(dirname "$0")/..")
export DRONE_AUTONOMY_ONBOARD=${ONNXRUNTIME_INDEX:+1}
pip=("$workspace/venv/bin/python" -m pip --no-cache-dir)

python3 -m venv --system-site-packages "$workspace/venv"
touch "$workspace/venv/COLCON_IGNORE"

# The distributions' message bindings are built against NumPy 1. pip is asked for the package to
# get its libraries; the package itself then comes from colcon.
"${pip[@]}" install "$checkout" "numpy<2"
"${pip[@]}" uninstall --yes drone_autonomy
if [[ -n $DRONE_AUTONOMY_ONBOARD ]]; then
    "${pip[@]}" install --no-deps --index-url "$ONNXRUNTIME_INDEX" "onnxruntime-gpu>=1.21"
fi

# shellcheck source=/dev/null
source "$ros/setup.bash"
cd "$workspace"
# Run by the environment's Python, colcon makes the nodes use it too.
venv/bin/python -m colcon build --base-paths "$checkout" "$checkout/msgs"
rm -rf build log

cat >setup.bash <<END
source "$workspace/install/setup.bash"
export PATH="\$PATH:$workspace/install/drone_autonomy/lib/drone_autonomy"
# ros2 itself runs on the system's Python, and the launch files import the package.
export PYTHONPATH="$(venv/bin/python -c 'import site; print(site.getsitepackages()[0])'):\$PYTHONPATH"
END
