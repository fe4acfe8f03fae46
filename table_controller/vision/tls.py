"""Checks an `rtsps://` or `https://` camera's certificate."""

import re
import socket
import ssl
from pathlib import Path
from urllib.parse import urlsplit

from table_controller.vision.source import CameraError, Source

_PORTS = {"rtsps": 322, "https": 443}
_HANDSHAKE_S = 2.0


def tls_options(source: Source, ca_file: Path | None) -> list[str]:
    """FFmpeg trusts anyone unless told not to, and never says why it refused. So this tries first."""
    if source.address.partition("://")[0] not in _PORTS:
        return []
    _check(source, ca_file)
    authorities = re.sub(r"([\\|;' ])", r"\\\1", str(ca_file or ssl.get_default_verify_paths().cafile or ""))
    return ["tls_verify;1", *([f"ca_file;{authorities}"] if authorities else [])]


def _check(source: Source, ca_file: Path | None) -> None:
    try:
        context = ssl.create_default_context(cafile=ca_file)
    except OSError as error:
        raise CameraError(
            f"camera.ca_file, {ca_file}, cannot be used ({error.strerror}). Give a certificate in PEM form."
        ) from None
    # Cameras' own certificates often lack fields that the strict check wants and FFmpeg does not.
    context.verify_flags &= ~ssl.VERIFY_X509_STRICT
    try:
        address = urlsplit(source.address)
        place = address.hostname or "", address.port or _PORTS[address.scheme]
        with socket.create_connection(place, _HANDSHAKE_S) as plain:
            context.wrap_socket(plain, server_hostname=place[0]).close()
    except ssl.SSLCertVerificationError as error:
        cause = error.verify_message.rstrip(".")
        raise CameraError(
            f"The certificate of the camera {source.name} is not trusted ({cause}). "
            "Set camera.ca_file to the certificate of the authority that signed it, or to the camera's own, "
            "and use the host name that it was made for."
        ) from None
    except (OSError, ValueError):
        raise CameraError(f"Cannot open the camera {source.name}. {source.advice}") from None
