import contextlib
import socket
import ssl
import subprocess
import threading

import pytest

from table_controller.vision import tls
from table_controller.vision.camera import Camera
from table_controller.vision.source import CameraError, Source


def certificate(folder, name):
    pem, key = folder / f"{name}; it's|mine.pem", folder / f"{name}.key"
    command = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 -subj /CN=camera"
    names = ["-addext", "subjectAltName=DNS:localhost", "-keyout", key, "-out", pem]
    subprocess.run([*command.split(), *names], check=True, capture_output=True)
    return pem, key


@pytest.fixture
def camera(tmp_path):
    """A TLS server that hangs up after a request: its port, its certificate, and the requests that it got."""
    pem, key = certificate(tmp_path, "camera")
    context, requests = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER), []
    context.load_cert_chain(pem, key)

    def serve():
        with contextlib.suppress(OSError):
            while True:
                plain = listener.accept()[0]
                with contextlib.suppress(OSError), context.wrap_socket(plain, server_side=True) as viewer:
                    requests.extend(viewer.recv(999).split()[:1])

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=serve, daemon=True).start()
        yield listener.getsockname()[1], pem, requests
        listener.shutdown(socket.SHUT_RDWR)


@pytest.mark.parametrize(("scheme", "request_"), [("rtsps", b"OPTIONS"), ("https", b"GET")])
def test_only_a_trusted_camera_is_spoken_to(camera, tmp_path, monkeypatch, scheme, request_):
    port, own, requests = camera
    stranger = certificate(tmp_path, "stranger")[0]
    for host, ca_file in (("localhost", None), ("localhost", stranger), ("127.0.0.1", own)):
        with pytest.raises(CameraError, match=r"certificate .* is not trusted .*camera\.ca_file") as refusal:
            Camera(f"{scheme}://admin:secret@{host}:{port}/live", ca_file=ca_file)
        assert "secret" not in str(refusal.value)
    # The stream's own connection is checked too, in case someone else answers the second time.
    monkeypatch.setattr(tls, "_check", lambda *_: None)
    for ca_file, spoken in ((stranger, set()), (own, {request_})):
        with pytest.raises(CameraError, match="Cannot open"):
            Camera(f"{scheme}://localhost:{port}/live", ca_file=ca_file)
        assert set(requests) == spoken


def test_a_ca_file_that_is_missing_or_no_certificate_is_named(camera, tmp_path):
    (tmp_path / "notes.pem").write_text("no certificate")
    for name in ("none.pem", "notes.pem"):
        with pytest.raises(CameraError, match=f"{name}, cannot be used"):
            Camera(f"rtsps://localhost:{camera[0]}/live", ca_file=tmp_path / name)


@pytest.mark.parametrize("password", ["se#cret", "#secret", "se/cret", "se?cret", "se%23cret", "secret"])
def test_a_password_that_cuts_the_address_short_gets_a_hint(password):
    advice = Source.parse(f"rtsp://admin:{password}@camera.example/live").advice
    assert ("write # as %23" in advice) == (password not in ("se%23cret", "secret"))
