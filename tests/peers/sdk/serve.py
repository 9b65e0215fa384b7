"""Command line, listening socket, TLS, card signing and bearer check shared by the test agents."""

import argparse
import json
import secrets
import socket
import ssl
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import httpx
import jwt
import uvicorn
from a2a.types import AgentCard
from a2a.utils.signing import create_agent_card_signer
from cryptography.hazmat.primitives.asymmetric import ec, ed25519, rsa
from starlette.datastructures import Headers
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Receive, Scope, Send

HOST = "127.0.0.1"
BINDINGS = {"jsonrpc": "JSONRPC", "rest": "HTTP+JSON", "grpc": "GRPC"}


@dataclass(frozen=True)
class Options:
    """What an agent needs to know to describe and serve itself."""

    url: str
    binding: str
    streaming: bool
    bearer: str | None
    tls: Path | None
    sign: Callable[[AgentCard], AgentCard]


def card_signer(key_set: Path, key_set_url: str) -> Callable[[AgentCard], AgentCard]:
    """Have the SDK sign with a new key of each family, whose public halves go to `key_set`."""
    keys = {
        "ES256": ec.generate_private_key(ec.SECP256R1()),
        "RS256": rsa.generate_private_key(65537, 2048),
        "EdDSA": ed25519.Ed25519PrivateKey.generate(),
    }
    public = [
        jwt.get_algorithm_by_name(name).to_jwk(key.public_key(), as_dict=True) | {"kid": name}
        for name, key in keys.items()
    ]
    key_set.write_text(json.dumps({"keys": public}))

    def sign(card: AgentCard) -> AgentCard:
        for name, key in keys.items():
            header = {"alg": name, "kid": name, "jku": key_set_url, "typ": "JOSE"}
            card = create_agent_card_signer(key, header)(card)
        return card

    return sign


def mutual_tls(folder: Path) -> dict[str, object]:
    """Return uvicorn's settings for the files that `certificates.py` wrote."""
    return {
        "ssl_certfile": folder / "server.pem",
        "ssl_ca_certs": folder / "ca.pem",
        "ssl_cert_reqs": ssl.CERT_REQUIRED,
    }


def webhook_client() -> httpx.AsyncClient:
    """Return a client for push notifications that delivers to loopback only."""

    async def require_loopback(request: httpx.Request) -> None:
        if request.url.host not in (HOST, "localhost"):
            raise httpx.RequestError("webhooks must be on loopback", request=request)

    return httpx.AsyncClient(trust_env=False, event_hooks={"request": [require_loopback]})


def require_bearer(app: ASGIApp, token: str) -> ASGIApp:
    """Answer 401 to requests without the token, except for the public card."""
    expected = f"Bearer {token}".encode()
    refusal = JSONResponse({"error": "unauthorized"}, 401, {"WWW-Authenticate": "Bearer"})

    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        allowed = (
            scope["type"] != "http"
            or scope["path"].startswith("/.well-known/")
            or secrets.compare_digest(Headers(scope=scope).get("authorization", "").encode(), expected)
        )
        await (app if allowed else refusal)(scope, receive, send)

    return guarded


def main(build_app: Callable[[Options], ASGIApp]) -> None:
    """Parse the flags, listen, print the base URL and serve until signalled."""
    parser = argparse.ArgumentParser(description="A scripted A2A agent for client tests.")
    parser.add_argument("--transport", choices=BINDINGS, required=True)
    parser.add_argument("--port", type=int, default=0, help="0 picks a free port (default)")
    parser.add_argument("--no-streaming", action="store_true", help="refuse streaming calls")
    parser.add_argument("--bearer", metavar="TOKEN", help="require this bearer token")
    parser.add_argument("--sign", nargs=2, metavar=("FILE", "URL"), help="where the card's key set goes and is served")
    parser.add_argument("--tls", type=Path, metavar="FOLDER", help="serve mutual TLS with these certificates")
    args = parser.parse_args()

    listener = socket.create_server((HOST, args.port))
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    url = f"{'https' if args.tls else 'http'}://{HOST}:{listener.getsockname()[1]}"
    sign = card_signer(Path(args.sign[0]), args.sign[1]) if args.sign else lambda card: card
    app = build_app(Options(url, BINDINGS[args.transport], not args.no_streaming, args.bearer, args.tls, sign))
    if args.bearer:
        app = require_bearer(app, args.bearer)

    print(url, flush=True)
    tls = mutual_tls(args.tls) if args.tls else {}
    config = uvicorn.Config(app, log_level="warning", timeout_graceful_shutdown=1, **tls)
    uvicorn.Server(config).run(sockets=[listener])
