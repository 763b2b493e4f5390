"""What stands in front of a shared dashboard: an HTTPS proxy, and a mock sign-in provider."""

import asyncio
import json
import ssl
import threading
import time
from contextlib import contextmanager, suppress
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit

from cryptography import x509
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.serialization import Encoding
from joserfc import jwt
from joserfc.jwk import RSAKey

_KEY = RSAKey.generate_key(2048, {"kid": "mock"})


@contextmanager
def https_proxy(folder, host, port, upstream):
    """It adds no header at all, which makes it the hardest kind to tell from the owner."""
    name, now = x509.Name.from_rfc4514_string("CN=proxy"), datetime.now(UTC)
    certificate = x509.CertificateBuilder(
        name, name, _KEY.public_key, 1, now, now + timedelta(days=1)
    ).sign(_KEY.private_key, hashes.SHA256())
    pem = ssl.DER_cert_to_PEM_cert(certificate.public_bytes(Encoding.DER))
    (folder / "proxy.pem").write_bytes(_KEY.as_pem(private=True) + pem.encode())
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(folder / "proxy.pem")

    async def pipe(reader, writer):
        with suppress(OSError):
            while chunk := await reader.read(2**16):
                writer.write(chunk)
        writer.close()

    async def forward(reader, writer):
        answers, requests = await asyncio.open_connection("127.0.0.1", upstream)
        await asyncio.gather(pipe(reader, requests), pipe(answers, writer))

    async def serve():
        server = await asyncio.start_server(forward, host, port, ssl=context)
        ready.set()
        await asyncio.to_thread(done.wait)
        server.close()

    ready, done = threading.Event(), threading.Event()
    threading.Thread(target=asyncio.run, args=(serve(),), daemon=True).start()
    assert ready.wait(10)
    try:
        yield
    finally:
        done.set()


class _Provider(BaseHTTPRequestHandler):
    """OpenID Connect, in which everyone is `server.email` without being asked."""

    def do_GET(self):
        home, url = self.server.address, urlsplit(self.path)
        if url.path == "/authorize":
            asked = dict(parse_qsl(url.query))
            back = urlencode({"state": asked["state"], "code": asked["nonce"]})
            self.send_response(302)
            self.send_header("Location", f"{asked['redirect_uri']}?{back}")
            self.end_headers()
        elif url.path == "/keys":
            self._answer({"keys": [_KEY.as_dict(private=False)]})
        else:
            ends = {
                "authorization_endpoint": "authorize",
                "token_endpoint": "t",
                "jwks_uri": "keys",
            }
            self._answer({"issuer": home} | {name: f"{home}/{end}" for name, end in ends.items()})

    def do_POST(self):
        form = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
        now, email = int(time.time()), self.server.email
        claims = {"iss": self.server.address, "aud": "inkatlas", "iat": now, "exp": now + 600}
        claims |= {"sub": email, "email": email, "nonce": form["code"]}
        token = jwt.encode({"alg": "RS256", "kid": "mock"}, claims, _KEY)
        self._answer({"access_token": "mock", "token_type": "Bearer", "id_token": token})

    def _answer(self, content):
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(content).encode())

    def log_message(self, *_):
        pass


@contextmanager
def sign_in_provider():
    with ThreadingHTTPServer(("127.0.0.1", 0), _Provider) as server:
        server.address = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
