"""An OAuth 2 server on Authlib, and an agent that it protects. Prints its URL first.

The agent answers with the grant, user and scope of its token. Whoever opens a sign-in page is taken to be `analyst`.
"""

import logging
from dataclasses import dataclass
from typing import Any

from authlib.integrations.flask_oauth2 import AuthorizationServer, ResourceProtector, current_token
from authlib.oauth2 import rfc6749, rfc6750, rfc7636, rfc8628
from authlib.oauth2.rfc6749 import OAuth2Request, grants
from flask import Flask, Response, request
from werkzeug.serving import make_server

USER, PASSWORD, CLIENT_SECRET = "analyst", "pass word&", "client-secret"
CLIENT_METHODS = ["client_secret_basic", "none"]


@dataclass
class Client(rfc6749.ClientMixin):
    """`public` has no secret, and any other has `CLIENT_SECRET`."""

    name: str

    def get_client_id(self) -> str:
        return self.name

    def get_default_redirect_uri(self) -> str:
        return f"{request.host_url}done"

    def get_allowed_scope(self, scope: str | None) -> str:
        return scope or ""

    def check_redirect_uri(self, redirect_uri: str) -> bool:
        return redirect_uri.startswith("http://127.0.0.1:")

    def check_client_secret(self, client_secret: str) -> bool:
        return client_secret == CLIENT_SECRET

    def check_endpoint_auth_method(self, method: str, endpoint: str) -> bool:
        return (method == "none") == (self.name == "public")

    def check_response_type(self, response_type: str) -> bool:
        return True

    def check_grant_type(self, grant_type: str) -> bool:
        return True


@dataclass
class Code(rfc6749.AuthorizationCodeMixin):
    redirect_uri: str
    scope: str
    code_challenge: str
    code_challenge_method: str

    def get_redirect_uri(self) -> str:
        return self.redirect_uri

    def get_scope(self) -> str:
        return self.scope


@dataclass
class Token(rfc6749.TokenMixin):
    client: Client
    grant: str
    user: str | None
    scope: str
    expired: bool = False
    revoked: bool = False

    def check_client(self, client: Client) -> bool:
        return client == self.client

    def get_scope(self) -> str:
        return self.scope

    def is_expired(self) -> bool:
        return self.expired

    def is_revoked(self) -> bool:
        return self.revoked

    def is_refresh_token_active(self) -> bool:
        return not self.revoked


codes: dict[str, Code] = {}
tokens: dict[str, Token] = {}
devices: dict[str, rfc8628.DeviceCredentialDict] = {}
entered: set[str] = set()


def save_token(token: dict[str, Any], request: OAuth2Request) -> None:
    kept = Token(request.client, request.payload.grant_type or "implicit", request.user, token.get("scope", ""))
    tokens.update({token[key]: kept for key in ("access_token", "refresh_token") if key in token})


class CodeGrant(grants.AuthorizationCodeGrant):
    TOKEN_ENDPOINT_AUTH_METHODS = CLIENT_METHODS

    def save_authorization_code(self, code: str, request: OAuth2Request) -> None:
        keys = ("redirect_uri", "scope", "code_challenge", "code_challenge_method")
        codes[code] = Code(*(request.payload.data[key] for key in keys))

    def query_authorization_code(self, code: str, client: Client) -> Code | None:
        return codes.get(code)

    def delete_authorization_code(self, authorization_code: Code) -> None:
        codes.clear()

    def authenticate_user(self, authorization_code: Code) -> str:
        return USER


class PasswordGrant(grants.ResourceOwnerPasswordCredentialsGrant):
    TOKEN_ENDPOINT_AUTH_METHODS = CLIENT_METHODS

    def authenticate_user(self, username: str, password: str) -> str | None:
        return USER if (username, password) == (USER, PASSWORD) else None


class RefreshGrant(grants.RefreshTokenGrant):
    """Each refresh token works once."""

    TOKEN_ENDPOINT_AUTH_METHODS = CLIENT_METHODS
    INCLUDE_NEW_REFRESH_TOKEN = True

    def authenticate_refresh_token(self, refresh_token: str) -> Token | None:
        kept = tokens.get(refresh_token)
        return kept if kept and not kept.revoked else None

    def authenticate_user(self, refresh_token: Token) -> str | None:
        return refresh_token.user

    def revoke_old_credential(self, refresh_token: Token) -> None:
        refresh_token.revoked = True


class DeviceEndpoint(rfc8628.DeviceAuthorizationEndpoint):
    INTERVAL = 1

    def get_verification_uri(self) -> str:
        return f"{request.host_url}enter"

    def save_device_credential(self, client_id: str, scope: str, data: dict[str, Any]) -> None:
        devices[data["device_code"]] = rfc8628.DeviceCredentialDict(data, client_id=client_id, scope=scope)


class DeviceGrant(rfc8628.DeviceCodeGrant):
    def query_device_credential(self, device_code: str) -> rfc8628.DeviceCredentialDict | None:
        return devices.get(device_code)

    def delete_device_credential(self, credential: rfc8628.DeviceCredentialDict) -> None:
        del devices[credential["device_code"]]

    def query_user_grant(self, user_code: str) -> tuple[str, bool] | None:
        return (USER, True) if user_code in entered else None

    def should_slow_down(self, credential: rfc8628.DeviceCredentialDict) -> bool:
        return False


class Validator(rfc6750.BearerTokenValidator):
    def authenticate_token(self, token_string: str) -> Token | None:
        return tokens.get(token_string)


app = Flask(__name__)
app.config["OAUTH2_REFRESH_TOKEN_GENERATOR"] = True
server = AuthorizationServer(app, Client, save_token)
server.register_grant(CodeGrant, [rfc7636.CodeChallenge()])
for grant in (PasswordGrant, RefreshGrant, DeviceGrant, grants.ClientCredentialsGrant, grants.ImplicitGrant):
    server.register_grant(grant)
server.register_endpoint(DeviceEndpoint)
protected = ResourceProtector()
protected.register_token_validator(Validator())


@app.get("/.well-known/<any('openid-configuration', 'oauth-authorization-server'):_kind>")
def metadata(_kind: str) -> dict[str, str]:
    routes = {"authorization": "authorize", "token": "token", "device_authorization": "device"}
    return {f"{name}_endpoint": request.host_url + route for name, route in routes.items()}


@app.get("/authorize")
def authorize() -> Response:
    user = None if "deny" in request.args else USER
    return server.create_authorization_response(grant_user=user, grant=server.get_consent_grant(end_user=USER))


@app.post("/token")
def token() -> Response:
    return server.create_token_response()


@app.post("/device")
def device() -> Response:
    return server.create_endpoint_response(DeviceEndpoint.ENDPOINT_NAME)


@app.get("/enter")
def enter() -> str:
    entered.add(request.args["code"])
    return ""


@app.get("/all/<any(expired, revoked):flag>")
def spoil(flag: str) -> str:
    for kept in tokens.values():
        setattr(kept, flag, True)
    return ""


@app.post("/agent")
@protected("read")
def agent() -> dict[str, Any]:
    text = f"{current_token.grant.split(':')[-1]} {current_token.user} {current_token.scope}"
    message = {"kind": "message", "role": "agent", "parts": [{"kind": "text", "text": text}]}
    return {"jsonrpc": "2.0", "id": 1, "result": message}


if __name__ == "__main__":
    logging.getLogger("werkzeug").setLevel(logging.WARNING)
    listener = make_server("127.0.0.1", 0, app, threaded=True)
    print(f"http://127.0.0.1:{listener.port}", flush=True)
    listener.serve_forever()
