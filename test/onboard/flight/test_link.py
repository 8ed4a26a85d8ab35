import os
import socket
import time

import pytest
from pydantic import ValidationError
from pymavlink.dialects.v20 import common as mav

from drone_autonomy.core.settings.mavlink import MavlinkSettings
from drone_autonomy.onboard.flight.link import Link
from test.onboard.flight.autopilot import Autopilot


def receive(link):
    while not (messages := [each for each in link.receive() if each.get_type() != "BAD_DATA"]):
        time.sleep(0.01)
    return messages


@pytest.mark.timeout(30)
def test_a_serial_port_carries_messages_past_noise_and_reports_being_unplugged():
    far_end, near_end = os.openpty()
    link = Link(MavlinkSettings(url=os.ttyname(near_end)))
    link.receive()
    os.write(far_end, b"boot noise\r\n" + b"".join(Autopilot("px4").advance(0.1)))
    assert receive(link)[0].get_type() == "HEARTBEAT"

    heartbeat = mav.MAVLink_heartbeat_message(18, 8, 0, 0, 4, 3)
    assert not link.send(heartbeat, deadline_s=time.monotonic() - 1)
    assert link.send(heartbeat, deadline_s=time.monotonic() + 30)
    assert mav.MAVLink(None).parse_char(os.read(far_end, 100)).get_srcComponent() == 191

    os.close(far_end)
    os.close(near_end)
    link.send(heartbeat)
    assert link.receive() == []
    assert "cannot use /dev/" in link.fault


@pytest.mark.timeout(30)
def test_a_tcp_server_is_read_and_its_closing_is_reported():
    with socket.create_server(("127.0.0.1", 0)) as server:
        link = Link(MavlinkSettings(url=f"tcp:127.0.0.1:{server.getsockname()[1]}"))
        assert link.receive() == []
        with server.accept()[0] as far_end:
            far_end.sendall(b"".join(Autopilot("ardupilot").advance(0.1)))
            assert receive(link)[0].get_type() == "HEARTBEAT"
    while not link.fault:
        link.receive()
    assert "cannot use tcp:" in link.fault


@pytest.mark.parametrize("url", ["127.0.0.1:14550", "udpin:127.0.0.1", "udpin:x:99999", "a.tlog"])
def test_an_unknown_kind_of_url_is_refused(url):
    with pytest.raises(ValidationError, match="udpin:HOST:PORT"):
        MavlinkSettings(url=url)
