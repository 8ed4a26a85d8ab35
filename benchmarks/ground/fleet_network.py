"""Two hosts on one machine, the ground and the air, with a link that can be cut or narrowed.

Both are network namespaces of the benchmark's own, so no packet reaches the real network. This
needs root, iproute2 and nftables.
"""

import os
import subprocess
import sys

GROUND, AIR = "192.0.2.1", "192.0.2.2"
SET_UP = f"""
    mount -t tmpfs none /run
    mount -t tmpfs none /dev/shm
    ip netns add air
    ip link add name radio type veth peer name radio netns air
    ip address add {GROUND}/24 dev radio
    ip -n air address add {AIR}/24 dev radio
    for host in "" "-n air"; do
        ip $host link set lo up
        ip $host link set radio up
        ip $host route add 224.0.0.0/4 dev radio
    done
"""
# With shared memory of its own, the air can reach the ground only through the link.
IN_THE_AIR = [
    "ip",
    "netns",
    "exec",
    "air",
    "sh",
    "-c",
    'mount -t tmpfs none /dev/shm; exec "$@"',
    "-",
]


def radio(folder: object) -> list[str]:
    """Give the settings for both ends of the link."""
    return [f"radio.station={GROUND}", f"radio.key={folder}/team.key"]


def move_to_the_ground() -> None:
    """Start this script again as the ground host. All that it starts ends with it."""
    if os.getpid() != 1:
        apart = ["--net", "--mount", "--pid", "--fork", "--kill-child", "--mount-proc"]
        os.execvp("unshare", ["unshare", *apart, *sys.orig_argv])
    subprocess.run(["sh", "-ec", SET_UP], check=True)


def lose(percent: int) -> None:
    """Drop this share of the packets each way, as they arrive, so that no sender can tell."""
    chance = "" if percent == 100 else f"numgen random mod 100 < {percent}"
    rules = f"""
        flush ruleset
        table netdev radio {{
            chain loss {{
                type filter hook ingress device radio priority 0
                {f"ether type ip {chance} drop" if percent else ""}
            }}
        }}
    """
    for host in ([], IN_THE_AIR):
        subprocess.run([*host, "nft", "-f", "-"], input=rules.encode(), check=True)


def narrow(kbit_per_s: int) -> None:
    """Limit the rate each way, behind a radio's queue of one second."""
    shape = f"tc qdisc add dev radio root tbf rate {kbit_per_s}kbit burst 3000 latency 1s"
    for host in ([], IN_THE_AIR):
        subprocess.run([*host, *shape.split()], check=True)
