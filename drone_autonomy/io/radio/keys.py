"""The team's key: one file, with which both ends of the link prove themselves over TLS 1.3.

It holds a private key and its own certificate, and each end trusts that certificate alone. TLS then
refuses whatever was altered, replayed, or sent by anyone without the file.
"""

import os
import ssl
import tempfile
from contextlib import suppress
from datetime import datetime, timezone
from pathlib import Path

from drone_autonomy.core.errors import InputError
from drone_autonomy.core.settings.radio import RadioSettings

VALID_YEARS = (1969, 9999)
"""An aircraft with no battery for its clock boots in 1970."""


def make_key(path: Path) -> None:
    """Write a new key that only its owner can read. Raises FileExistsError."""
    from cryptography import x509
    from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
    from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat

    key = Ed25519PrivateKey.generate()
    team = x509.Name.from_rfc4514_string("CN=drone_autonomy team")
    start, end = (datetime(year, 1, 1, tzinfo=timezone.utc) for year in VALID_YEARS)
    certificate = (
        x509.CertificateBuilder(
            team, team, key.public_key(), x509.random_serial_number(), start, end
        )
        .add_extension(x509.BasicConstraints(ca=True, path_length=0), critical=True)
        .sign(key, None)
    )
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.NamedTemporaryFile(dir=path.parent, buffering=0) as file:
        file.write(key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption()))
        file.write(certificate.public_bytes(Encoding.PEM))
        os.fsync(file.fileno())
        os.link(file.name, path)  # whole or not at all, and never over another key


def is_local(settings: RadioSettings) -> bool:
    """Say whether the drone and the station are on one computer."""
    return settings.station in ("127.0.0.1", "::1", "localhost")


def tls_context(settings: RadioSettings, *, station: bool) -> ssl.SSLContext:
    """Load the key for one end. Two ends on one computer make their key as they start."""
    path = Path(settings.key).expanduser()
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER if station else ssl.PROTOCOL_TLS_CLIENT)
    context.minimum_version = ssl.TLSVersion.TLSv1_3
    context.check_hostname = False
    context.verify_mode = ssl.CERT_REQUIRED
    if station:
        context.num_tickets = 0
    try:
        if is_local(settings) and not path.exists():
            with suppress(FileExistsError):  # the other end was quicker
                make_key(path)
        context.load_cert_chain(path)
        context.load_verify_locations(path)
    except OSError as error:
        cause = "it is not a key" if isinstance(error, ssl.SSLError) else error.strerror
        raise InputError(
            f"the team's key {path} cannot be used ({cause}): make one with `drone-autonomy key`, "
            "and copy it to every drone and station"
        ) from error
    return context
