"""A scripted A2A 0.3 agent whose protocol layer is the official Python SDK."""

import base64
import uuid

import script
import serve
from a2a.server.agent_execution import AgentExecutor, RequestContext
from a2a.server.apps import A2ARESTFastAPIApplication, A2AStarletteApplication
from a2a.server.events import EventQueue
from a2a.server.request_handlers import DefaultRequestHandler
from a2a.server.tasks import (
    BasePushNotificationSender,
    InMemoryPushNotificationConfigStore,
    InMemoryTaskStore,
    TaskUpdater,
)
from starlette.types import ASGIApp

from a2a import types


def to_part(content: script.Content) -> types.Part:
    """Wrap scripted content in the SDK's part type."""
    if isinstance(content, str):
        return types.Part(types.TextPart(text=content))
    if isinstance(content, dict):
        return types.Part(types.DataPart(data=content))
    assert isinstance(content.content, bytes)
    encoded = base64.b64encode(content.content).decode()
    file = types.FileWithBytes(name=content.name, mime_type=content.media_type, bytes=encoded)
    return types.Part(types.FilePart(file=file))


def received_files(message: types.Message) -> list[script.File]:
    """Collect the file parts of a message."""
    files = [part.root.file for part in message.parts if isinstance(part.root, types.FilePart)]
    return [
        script.File(
            file.name or "",
            file.mime_type or "",
            file.uri if isinstance(file, types.FileWithUri) else base64.b64decode(file.bytes, validate=True),
        )
        for file in files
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
            types.TaskState[step.state.name.lower()],
            updater.new_agent_message([to_part(step.text)]) if step.text else None,
            final=step.state is not script.State.WORKING,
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
                role=types.Role.agent,
                parts=[to_part(answer)],
            )
            await event_queue.enqueue_event(reply)
            return

        if context.current_task is None:
            status = types.TaskStatus(state=types.TaskState.submitted)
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
        url=options.url,
        preferred_transport=options.binding,
        capabilities=types.AgentCapabilities(streaming=options.streaming, push_notifications=True),
        supports_authenticated_extended_card=True,
        default_input_modes=["text/plain", "*/*"],
        default_output_modes=["text/plain", "text/markdown", "application/json", "text/csv"],
        skills=[
            types.AgentSkill(id=word, name=word, description=text, tags=["test"], examples=[word])
            for word, text in script.SKILLS.items()
        ],
    )
    if options.bearer:
        scheme = types.HTTPAuthSecurityScheme(scheme="bearer")
        card.security_schemes = {"bearer": types.SecurityScheme(scheme)}
        card.security = [{"bearer": []}]
    return options.sign(card)


def build_app(options: serve.Options) -> ASGIApp:
    """Assemble the SDK's server for the chosen transport."""
    webhooks = InMemoryPushNotificationConfigStore()
    handler = DefaultRequestHandler(
        ScriptedExecutor(),
        InMemoryTaskStore(),
        push_config_store=webhooks,
        push_sender=BasePushNotificationSender(serve.webhook_client(), webhooks),
    )
    card = build_card(options, "SDK agent 0.3")
    extended = build_card(options, "SDK agent 0.3 (extended)")
    if options.binding == "JSONRPC":
        return A2AStarletteApplication(card, handler, extended).build()
    return A2ARESTFastAPIApplication(card, handler, extended).build()


if __name__ == "__main__":
    serve.main(build_app)
