"""A scripted A2A 1.0 agent whose protocol layer is the official Python SDK."""

import uuid

import grpc_server
import script
import serve
from a2a.server.agent_execution import AgentExecutor, RequestContext
from a2a.server.events import EventQueue
from a2a.server.request_handlers import DefaultRequestHandler
from a2a.server.routes import create_agent_card_routes, create_jsonrpc_routes, create_rest_routes
from a2a.server.tasks import (
    BasePushNotificationSender,
    InMemoryPushNotificationConfigStore,
    InMemoryTaskStore,
    TaskUpdater,
)
from google.protobuf.json_format import ParseDict
from google.protobuf.struct_pb2 import Value
from starlette.applications import Starlette
from starlette.types import ASGIApp

from a2a import types

STATES = {
    script.State.WORKING: types.TaskState.TASK_STATE_WORKING,
    script.State.INPUT_REQUIRED: types.TaskState.TASK_STATE_INPUT_REQUIRED,
    script.State.AUTH_REQUIRED: types.TaskState.TASK_STATE_AUTH_REQUIRED,
    script.State.COMPLETED: types.TaskState.TASK_STATE_COMPLETED,
    script.State.FAILED: types.TaskState.TASK_STATE_FAILED,
    script.State.REJECTED: types.TaskState.TASK_STATE_REJECTED,
}


def to_part(content: script.Content) -> types.Part:
    """Wrap scripted content in the SDK's part type."""
    if isinstance(content, str):
        return types.Part(text=content)
    if isinstance(content, dict):
        return types.Part(data=ParseDict(content, Value()))
    assert isinstance(content.content, bytes)
    return types.Part(raw=content.content, filename=content.name, media_type=content.media_type)


def received_files(message: types.Message) -> list[script.File]:
    """Collect the file parts of a message."""
    return [
        script.File(part.filename, part.media_type, part.url or part.raw)
        for part in message.parts
        if part.WhichOneof("content") in ("raw", "url")
    ]


async def publish(updater: TaskUpdater, step: script.Step) -> None:
    """Send one scripted step as a task event."""
    if isinstance(step, script.Artifact):
        await updater.add_artifact(
            [to_part(step.content)],
            artifact_id=step.name,
            name=step.name,
            append=step.append,
            last_chunk=step.last_chunk,
        )
    else:
        await updater.update_status(
            STATES[step.state],
            updater.new_agent_message([to_part(step.text)]) if step.text else None,
        )


class ScriptedExecutor(AgentExecutor):
    """Plays the shared script through the SDK's event queue."""

    def __init__(self) -> None:
        self._script = script.Script()

    async def execute(self, context: RequestContext, event_queue: EventQueue) -> None:
        message, task_id, context_id = context.message, context.task_id, context.context_id
        assert message and task_id and context_id
        turn = script.Turn(context.get_user_input(), received_files(message), task_id, context_id)
        answer = self._script.answer(turn)

        if isinstance(answer, str):
            reply = types.Message(
                message_id=str(uuid.uuid4()),
                context_id=context_id,
                role=types.Role.ROLE_AGENT,
                parts=[to_part(answer)],
            )
            await event_queue.enqueue_event(reply)
            return

        if context.current_task is None:
            status = types.TaskStatus(state=types.TaskState.TASK_STATE_SUBMITTED)
            task = types.Task(id=task_id, context_id=context_id, status=status, history=[message])
            await event_queue.enqueue_event(task)
        updater = TaskUpdater(event_queue, task_id, context_id)
        async for step in answer:
            await publish(updater, step)

    async def cancel(self, context: RequestContext, event_queue: EventQueue) -> None:
        assert context.task_id and context.context_id
        await TaskUpdater(event_queue, context.task_id, context.context_id).cancel()


def build_card(options: serve.Options, name: str) -> types.AgentCard:
    """Describe the agent, advertising only the chosen transport."""
    card = types.AgentCard(
        name=name,
        description="A scripted test agent on the A2A Python SDK: café, 売上, 👩.",
        version="1.0.0",
        supported_interfaces=[
            types.AgentInterface(url=options.url, protocol_binding=options.binding, protocol_version="1.0")
        ],
        capabilities=types.AgentCapabilities(
            streaming=options.streaming, push_notifications=True, extended_agent_card=True
        ),
        default_input_modes=["text/plain", "*/*"],
        default_output_modes=["text/plain", "text/markdown", "application/json", "text/csv"],
        skills=[
            types.AgentSkill(id=word, name=word, description=text, tags=["test"], examples=[word])
            for word, text in script.SKILLS.items()
        ],
    )
    if options.bearer:
        card.security_schemes["bearer"].http_auth_security_scheme.scheme = "bearer"
        card.security_requirements.add(schemes={"bearer": types.StringList()})
    return options.sign(card)


def build_app(options: serve.Options) -> ASGIApp:
    """Assemble the SDK's server for the chosen transport."""
    card = build_card(options, "SDK agent 1.0")
    webhooks = InMemoryPushNotificationConfigStore()
    handler = DefaultRequestHandler(
        ScriptedExecutor(),
        InMemoryTaskStore(),
        card,
        push_config_store=webhooks,
        push_sender=BasePushNotificationSender(serve.webhook_client(), webhooks),
        extended_agent_card=build_card(options, "SDK agent 1.0 (extended)"),
    )
    routes = create_agent_card_routes(card)
    if options.binding == "GRPC":
        return Starlette(routes=routes, lifespan=grpc_server.lifespan(handler, card, options))
    if options.binding == "JSONRPC":
        return Starlette(routes=[*routes, *create_jsonrpc_routes(handler, "/")])
    return Starlette(routes=[*routes, *create_rest_routes(handler)])


if __name__ == "__main__":
    serve.main(build_app)
