//! A store connection on a thread of its own, so that nothing else waits for the disk.

use std::path::Path;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread::JoinHandle;
use std::time::Instant;

use futures_util::future::BoxFuture;
use tokio::sync::oneshot;

use super::{Error, Result, Store};

pub type Outcome<T> = BoxFuture<'static, Result<T>>;
type Job = Box<dyn FnOnce(&mut Store) + Send>;

/// Runs jobs in the order that they were given. Dropping it waits for those that are left.
pub struct Worker {
    /// This is taken only when the worker is dropped.
    running: Option<(mpsc::Sender<Job>, JoinHandle<()>)>,
}

impl Worker {
    pub fn start(folder: &Path) -> Result<Self> {
        Self::with_store(Store::open(folder)?)
    }

    pub(crate) fn with_store(store: Store) -> Result<Self> {
        let (jobs, queue) = mpsc::channel();
        let builder = std::thread::Builder::new().name("store".into());
        let thread = builder.spawn(move || serve(store, &queue))?;
        Ok(Self {
            running: Some((jobs, thread)),
        })
    }

    /// Queues `job` at once. It runs whether or not anyone awaits its outcome.
    pub fn run<T: Send + 'static>(
        &self,
        job: impl FnOnce(&mut Store) -> Result<T> + Send + 'static,
    ) -> Outcome<T> {
        let (reply, outcome) = reply_channel();
        self.queue(|store| {
            let _ = reply.send(job(store));
        });
        outcome
    }

    /// Queues a job whose failure costs the user nothing, and so is only logged.
    pub(crate) fn run_detached(&self, job: impl FnOnce(&mut Store) -> Result<()> + Send + 'static) {
        self.queue(|store| {
            if let Err(error) = job(store) {
                tracing::debug!(%error, "a background job of the store failed");
            }
        });
    }

    /// Like [`Self::run`], but the job is skipped if the future is dropped first, as when a newer
    /// search replaces it.
    pub fn read<T: Send + 'static>(
        &self,
        job: impl FnOnce(&Store) -> Result<T> + Send + 'static,
    ) -> Outcome<T> {
        let (reply, outcome) = reply_channel();
        self.queue(|store| {
            if !reply.is_closed() {
                let _ = reply.send(job(store));
            }
        });
        outcome
    }

    fn queue(&self, job: impl FnOnce(&mut Store) + Send + 'static) {
        if let Some((jobs, _)) = &self.running {
            // If the thread has stopped, the job is dropped and its outcome says so.
            let _ = jobs.send(Box::new(job));
        }
    }
}

/// Runs jobs until the worker is dropped. A timer runs only while a turn waits to be saved.
fn serve(mut store: Store, queue: &mpsc::Receiver<Job>) {
    loop {
        let next = match store.unsaved.retry_at() {
            Some(due) if due <= Instant::now() => Err(RecvTimeoutError::Timeout),
            Some(due) => queue.recv_timeout(due.saturating_duration_since(Instant::now())),
            None => queue.recv().map_err(RecvTimeoutError::from),
        };
        match next {
            Ok(job) => {
                store.reconnect_if_read_only();
                job(&mut store);
            }
            Err(RecvTimeoutError::Timeout) => store.retry_unsaved(),
            Err(RecvTimeoutError::Disconnected) => return store.retry_unsaved(),
        }
    }
}

fn reply_channel<T: Send + 'static>() -> (oneshot::Sender<Result<T>>, Outcome<T>) {
    let (reply, receiver) = oneshot::channel();
    let outcome = async {
        match receiver.await {
            Ok(outcome) => outcome,
            Err(_) => Err(Error::Other("its thread has stopped".into())),
        }
    };
    (reply, Box::pin(outcome))
}

impl Drop for Worker {
    fn drop(&mut self) {
        if let Some((jobs, thread)) = self.running.take() {
            drop(jobs);
            let _ = thread.join();
        }
    }
}
