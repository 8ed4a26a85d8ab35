#!/bin/bash
set -e
# shellcheck source=/dev/null
source /opt/drone_autonomy/setup.bash
exec "$@"
