"""The SDK's gRPC server, which runs beside the HTTP server that has the card."""

import secrets
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from pathlib import Path

import grpc
import serve
from a2a.server.request_handlers import GrpcHandler, RequestHandler
from a2a.types import AgentCard, a2a_pb2_grpc
from starlette.applications import Starlette


class RequireBearer(grpc.aio.ServerInterceptor):
    """Ends every call that lacks the token as UNAUTHENTICATED."""

    def __init__(self, token: str) -> None:
        self._expected = f"Bearer {token}"

    async def intercept_service(
        self,
        continuation: Callable[[grpc.HandlerCallDetails], Awaitable[grpc.RpcMethodHandler]],
        handler_call_details: grpc.HandlerCallDetails,
    ) -> grpc.RpcMethodHandler:
        metadata = dict(handler_call_details.invocation_metadata)
        if secrets.compare_digest(metadata.get("authorization", ""), self._expected):
            return await continuation(handler_call_details)
        return grpc.unary_unary_rpc_method_handler(refuse)


async def refuse(_request: bytes, context: grpc.aio.ServicerContext) -> None:
    """Answer a call that has no valid token."""
    await context.abort(grpc.StatusCode.UNAUTHENTICATED, "Who goes there?")


def mutual_tls(folder: Path) -> grpc.ServerCredentials:
    """Return gRPC's credentials for the files that `certificates.py` wrote."""
    pem = (folder / "server.pem").read_bytes()
    return grpc.ssl_server_credentials([(pem, pem)], (folder / "ca.pem").read_bytes(), require_client_auth=True)


def lifespan(
    handler: RequestHandler, card: AgentCard, options: serve.Options
) -> Callable[[Starlette], AbstractAsyncContextManager[None]]:
    """Serve gRPC on a free port for as long as the app runs, and put that port in the card."""

    @asynccontextmanager
    async def run(_app: Starlette) -> AsyncIterator[None]:
        server = grpc.aio.server(interceptors=[RequireBearer(options.bearer)] if options.bearer else [])
        a2a_pb2_grpc.add_A2AServiceServicer_to_server(GrpcHandler(handler), server)
        if options.tls:
            port = server.add_secure_port(f"{serve.HOST}:0", mutual_tls(options.tls))
        else:
            port = server.add_insecure_port(f"{serve.HOST}:0")
        card.supported_interfaces[0].url = f"{serve.HOST}:{port}"
        await server.start()
        yield
        await server.stop(None)

    return run
