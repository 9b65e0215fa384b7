//! A2A 1.0 over gRPC.
//!
//! A call is written in its JSON form and transcoded to protobuf, and each message that answers it
//! is transcoded back. So nothing outside this module knows of protobuf, and what is saved is the
//! same as over REST.
//!
//! gRPC itself is little more than HTTP/2 with a length before each message, which lets it share
//! the HTTP client with its certificates, proxy and origin rules.

mod decode;
mod encode;
mod schema;
mod status;
mod wire;

use std::time::Duration;

use bytes::{Buf, BufMut, BytesMut};
use futures_util::{StreamExt, stream};
use http_body_util::BodyExt;
use reqwest::header::{CONTENT_TYPE, TE};
use reqwest::{Body, RequestBuilder, Response};
use url::Url;

use self::schema::Message;
use self::status::Status;
use super::{Call, Dialect, Error, Events, http};
use crate::{limits, net};

const SERVICE: &str = "lf.a2a.v1.A2AService";
const MEDIA_TYPE: &str = "application/grpc";
/// Before each message come a byte that says whether it is compressed, and four of its length.
const PREFIX_LENGTH: usize = 5;

/// One method of the service.
pub(super) struct Method<'a> {
    call: Call<'a>,
    request: Message,
    response: Message,
}

impl<'a> Method<'a> {
    /// The method that makes `call`, unless it is one that askgrid does not make over gRPC.
    pub fn of(call: Call<'a>) -> Option<Self> {
        let (request, response) = match call {
            Call::Send(_) | Call::Stream(_) => (schema::SEND_REQUEST, schema::EVENT),
            Call::Get(_) | Call::Cancel(_) => (schema::TASK_REQUEST, schema::TASK),
            Call::Subscribe(_) => (schema::TASK_REQUEST, schema::EVENT),
            Call::ExtendedCard => return None,
        };
        Some(Self {
            call,
            request,
            response,
        })
    }

    pub fn request(&self, http: &reqwest::Client, base: &Url, tenant: &str) -> RequestBuilder {
        let message = encode::message(self.request, &Dialect::Rest10.params(self.call, tenant));
        let mut body = Vec::with_capacity(PREFIX_LENGTH + message.len());
        body.put_u8(0);
        // The limits on a question and its attachments keep it far below four gigabytes.
        body.put_u32(u32::try_from(message.len()).unwrap_or(u32::MAX));
        body.extend(message);

        let url = net::below(base, &format!("{SERVICE}/{}", self.call.method()));
        http.post(url)
            .header(CONTENT_TYPE, MEDIA_TYPE)
            .header(TE, "trailers")
            .body(body)
    }

    /// The messages of `response` in their JSON form. A status other than OK is one more event.
    pub fn events(&self, response: Response, idle_timeout: Duration) -> Result<Events, Error> {
        let headers = response.headers();
        if !net::header(headers, CONTENT_TYPE).starts_with(MEDIA_TYPE) {
            return Err(Error::Foreign("a response that is not gRPC".into()));
        }
        let reader = ResponseReader {
            schema: self.response,
            idle_timeout,
            // A call that fails at once has its status in the headers, and no trailers.
            status: Status::read(headers),
            body: response.into(),
            buffer: BytesMut::new(),
            is_finished: false,
        };
        let events = stream::try_unfold(reader, |mut reader| async move {
            let event = reader.next_event().await?;
            Ok(event.map(|event| (event, reader)))
        });
        Ok(events.boxed())
    }
}

struct ResponseReader {
    schema: Message,
    idle_timeout: Duration,
    body: Body,
    /// What has arrived of the messages that are still to be read.
    buffer: BytesMut,
    /// How the call ended, once the server has said.
    status: Option<Status>,
    is_finished: bool,
}

impl ResponseReader {
    async fn next_event(&mut self) -> Result<Option<String>, Error> {
        while !self.is_finished {
            if let Some(message) = self.take_message()? {
                return decode::to_json(self.schema, &message).map(Some);
            }
            match self.status.take() {
                Some(status) => return self.finish(&status),
                None => self.receive().await?,
            }
        }
        Ok(None)
    }

    fn finish(&mut self, status: &Status) -> Result<Option<String>, Error> {
        self.is_finished = true;
        if status.is_ok() && !self.buffer.is_empty() {
            return Err(Error::Cut("it ended in the middle of an event".into()));
        }
        status.to_event()
    }

    /// The next message, once all of it has arrived.
    fn take_message(&mut self) -> Result<Option<BytesMut>, Error> {
        let Some(mut prefix) = self.buffer.get(..PREFIX_LENGTH) else {
            return Ok(None);
        };
        let is_compressed = prefix.get_u8() != 0;
        if is_compressed {
            return Err(Error::Foreign(
                "a gRPC message that was compressed unasked".into(),
            ));
        }
        let length = prefix.get_u32() as usize;
        limits::EVENT.check(length)?;
        if self.buffer.len() < PREFIX_LENGTH + length {
            return Ok(None);
        }
        self.buffer.advance(PREFIX_LENGTH);
        Ok(Some(self.buffer.split_to(length)))
    }

    /// Waits for more of the body, or for the trailers that end it.
    async fn receive(&mut self) -> Result<(), Error> {
        let frame = match http::unless_silent(self.idle_timeout, self.body.frame()).await? {
            Some(Ok(frame)) => frame,
            Some(Err(error)) => return Err(Error::Cut(net::cause(error))),
            None => return Err(Error::Cut("it ended without a gRPC status".into())),
        };
        if let Some(data) = frame.data_ref() {
            self.buffer.extend_from_slice(data);
        }
        self.status = frame.trailers_ref().and_then(Status::read);
        Ok(())
    }
}

#[cfg(test)]
mod tests;
