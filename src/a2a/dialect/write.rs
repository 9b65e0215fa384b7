//! Writing a call in each dialect: where it goes, and its body.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use reqwest::Method;
use serde_json::{Value, json};
use url::Url;

use super::{Call, Dialect};
use crate::a2a::proto::is_empty;
use crate::a2a::{
    Authentication, Configuration, Content, FileContent, Json, Message, Part, Request, Webhook,
};
use crate::net;

/// A call as HTTP carries it.
pub struct HttpCall {
    pub method: Method,
    pub url: Url,
    pub body: Option<Value>,
}

impl Call<'_> {
    /// The method's name in A2A 1.0, over both JSON-RPC and gRPC.
    pub(in crate::a2a) fn method(self) -> &'static str {
        match self {
            Self::Send(_) => "SendMessage",
            Self::Stream(_) => "SendStreamingMessage",
            Self::Get(_) => "GetTask",
            Self::Cancel(_) => "CancelTask",
            Self::Subscribe(_) => "SubscribeToTask",
            Self::ExtendedCard => "GetExtendedAgentCard",
        }
    }

    /// The method's name in A2A 0.3.
    fn old_method(self) -> &'static str {
        match self {
            Self::Send(_) => "message/send",
            Self::Stream(_) => "message/stream",
            Self::Get(_) => "tasks/get",
            Self::Cancel(_) => "tasks/cancel",
            Self::Subscribe(_) => "tasks/resubscribe",
            Self::ExtendedCard => "agent/getAuthenticatedExtendedCard",
        }
    }
}

impl Dialect {
    pub(in crate::a2a) fn write(self, call: Call<'_>, base: &Url, tenant: &str) -> HttpCall {
        match self {
            Self::Rpc03 | Self::Rpc10 => self.json_rpc_call(call, base, tenant),
            Self::Google | Self::Rest03 | Self::Rest10 => self.rest_call(call, base, tenant),
        }
    }

    fn json_rpc_call(self, call: Call<'_>, url: &Url, tenant: &str) -> HttpCall {
        let method = if self.is_v1() {
            call.method()
        } else {
            call.old_method()
        };
        let params = self.params(call, tenant);
        HttpCall {
            method: Method::POST,
            url: url.clone(),
            body: Some(json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": params })),
        }
    }

    /// All of a call's arguments as one object.
    pub(in crate::a2a) fn params(self, call: Call<'_>, tenant: &str) -> Value {
        let mut params = match call {
            Call::Send(request) => self.send_request(request),
            Call::Stream(request) => self.request(request),
            Call::Get(id) | Call::Cancel(id) | Call::Subscribe(id) => json!({ "id": id }),
            Call::ExtendedCard => json!({}),
        };
        if self.is_v1() && !tenant.is_empty() {
            params["tenant"] = tenant.into();
        }
        params
    }

    fn rest_call(self, call: Call<'_>, base: &Url, tenant: &str) -> HttpCall {
        let root = net::below(base, if self.is_v1() { tenant } else { "v1" });
        let get = |path: &[&str]| HttpCall {
            method: Method::GET,
            url: join(&root, path),
            body: None,
        };
        let post = |path: &[&str], body| HttpCall {
            method: Method::POST,
            url: join(&root, path),
            body: Some(body),
        };
        match call {
            Call::Send(request) => post(&["message:send"], self.send_request(request)),
            Call::Stream(request) => post(&["message:stream"], self.request(request)),
            Call::Get(id) => get(&["tasks", id]),
            Call::Cancel(id) => post(&["tasks", &format!("{id}:cancel")], json!({})),
            Call::Subscribe(id) => get(&["tasks", &format!("{id}:subscribe")]),
            Call::ExtendedCard if self.is_v1() => get(&["extendedAgentCard"]),
            Call::ExtendedCard => get(&["card"]),
        }
    }

    /// A request that is not streamed also says whether its answer waits for the task to end.
    fn send_request(self, request: &Request) -> Value {
        let mut written = self.request(request);
        let blocking = request.configuration.blocking;
        if !self.is_v1() {
            written["configuration"]["blocking"] = blocking.into();
        } else if !blocking {
            written["configuration"]["returnImmediately"] = true.into();
        }
        written
    }

    fn request(self, request: &Request) -> Value {
        without_empty_members(json!({
            "message": self.message(&request.message),
            "configuration": self.configuration(&request.configuration),
            "metadata": request.metadata,
        }))
    }

    fn message(self, message: &Message) -> Value {
        let is_tagged = self == Self::Rpc03;
        let parts_key = match self {
            Self::Google | Self::Rest03 => "content",
            Self::Rpc03 | Self::Rest10 | Self::Rpc10 => "parts",
        };
        let parts: Value = message.parts.iter().map(|part| self.part(part)).collect();
        without_empty_members(json!({
            "kind": is_tagged.then_some("message"),
            "messageId": message.message_id,
            "role": if is_tagged { "user" } else { "ROLE_USER" },
            parts_key: parts,
            "contextId": message.context_id,
            "taskId": message.task_id,
            "metadata": message.metadata.as_ref().map(Json::value),
            "extensions": message.extensions,
        }))
    }

    fn configuration(self, configuration: &Configuration) -> Value {
        let mut written = json!({
            "acceptedOutputModes": configuration.accepted_output_modes,
            "historyLength": configuration.history_length,
        });

        if let Some(webhook) = &configuration.push_notification {
            let key = match self {
                Self::Google | Self::Rest03 => "pushNotification",
                Self::Rpc03 => "pushNotificationConfig",
                Self::Rest10 | Self::Rpc10 => "taskPushNotificationConfig",
            };
            written[key] = self.webhook(webhook);
        }
        without_empty_members(written)
    }

    fn webhook(self, webhook: &Webhook) -> Value {
        let authentication = webhook.authentication.as_ref();
        without_empty_members(json!({
            "id": webhook.id,
            "url": webhook.url,
            "token": webhook.token,
            "authentication": authentication.map(|info| self.authentication(info)),
        }))
    }

    fn authentication(
        self,
        Authentication {
            schemes,
            credentials,
        }: &Authentication,
    ) -> Value {
        without_empty_members(if self.is_v1() {
            json!({ "scheme": schemes.first(), "credentials": credentials })
        } else {
            json!({ "schemes": schemes, "credentials": credentials })
        })
    }

    fn part(self, part: &Part) -> Value {
        let mut written = self.content(part);
        if let Some(metadata) = &part.metadata {
            written["metadata"] = metadata.value();
        }
        written
    }

    fn content(self, part: &Part) -> Value {
        match (&part.content, self) {
            (Content::Text(text), Self::Rpc03) => {
                json!({ "kind": "text", "text": text.to_string() })
            }
            (Content::Text(text), _) => json!({ "text": text.to_string() }),
            (Content::Data(data), Self::Rpc03) => json!({ "kind": "data", "data": data.value() }),
            (Content::Data(data), Self::Google | Self::Rest03) => {
                json!({ "data": { "data": data.value() } })
            }
            (Content::Data(data), Self::Rest10 | Self::Rpc10) => json!({ "data": data.value() }),
            (Content::File(file), _) => self.file_part(file, &part.name, &part.media_type),
        }
    }

    fn file_part(self, file: &FileContent, name: &str, media_type: &str) -> Value {
        let (bytes_key, link_key) = match self {
            Self::Google | Self::Rest03 => ("fileWithBytes", "fileWithUri"),
            Self::Rpc03 => ("bytes", "uri"),
            Self::Rest10 | Self::Rpc10 => ("raw", "url"),
        };
        let (key, content) = match file {
            FileContent::Link(url) => (link_key, url.clone()),
            FileContent::Bytes(bytes) => (bytes_key, self.encode(bytes)),
            FileContent::Undecodable => (bytes_key, String::new()),
        };
        if self.is_v1() {
            return json!({ key: content, "filename": name, "mediaType": media_type });
        }
        let file = json!({ key: content, "name": name, "mimeType": media_type });
        if self == Self::Rpc03 {
            json!({ "kind": "file", "file": file })
        } else {
            json!({ "file": file })
        }
    }

    /// The official SDK for 0.3 decodes bytes twice when they come over REST.
    fn encode(self, bytes: &[u8]) -> String {
        let encoded = STANDARD.encode(bytes);
        if self == Self::Rest03 {
            STANDARD.encode(encoded)
        } else {
            encoded
        }
    }
}

/// Each segment is escaped, so that a task's id cannot choose another route.
fn join(root: &Url, segments: &[&str]) -> Url {
    let mut url = root.clone();
    if let Ok(mut path) = url.path_segments_mut() {
        path.pop_if_empty().extend(segments);
    }
    url
}

fn without_empty_members(mut object: Value) -> Value {
    if let Some(members) = object.as_object_mut() {
        members.retain(|_, value| !is_empty(value));
    }
    object
}
