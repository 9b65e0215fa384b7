//! A store connection on a thread of its own, so that nothing else waits for the disk.

use std::path::Path;
use std::sync::mpsc;
use std::thread::JoinHandle;

use futures_util::future::BoxFuture;
use tokio::sync::oneshot;

use super::{Error, Result, Store};

pub type Outcome<T> = BoxFuture<'static, Result<T>>;
type Job = Box<dyn FnOnce(&mut Store) + Send>;

/// Runs jobs in the order that they were given. Dropping it waits for those that are left.
pub struct Worker {
    running: Option<(mpsc::Sender<Job>, JoinHandle<()>)>,
}

impl Worker {
    pub fn start(folder: &Path) -> Result<Self> {
        let mut store = Store::open(folder)?;
        let (jobs, queue) = mpsc::channel::<Job>();
        let thread = std::thread::Builder::new()
            .name("store".into())
            .spawn(move || queue.iter().for_each(|job| job(&mut store)))?;
        Ok(Self {
            running: Some((jobs, thread)),
        })
    }

    /// Queues `job` at once. It runs whether or not anyone awaits its outcome.
    pub fn run<T: Send + 'static>(
        &self,
        job: impl FnOnce(&mut Store) -> Result<T> + Send + 'static,
    ) -> Outcome<T> {
        self.queue(|store, reply| _ = reply.send(job(store)))
    }

    /// Like [`Self::run`], but skipped if the future is dropped first, as when a newer search replaces it.
    pub fn read<T: Send + 'static>(
        &self,
        job: impl FnOnce(&Store) -> Result<T> + Send + 'static,
    ) -> Outcome<T> {
        self.queue(|store, reply| {
            if !reply.is_closed() {
                let _ = reply.send(job(store));
            }
        })
    }

    fn queue<T: Send + 'static>(
        &self,
        job: impl FnOnce(&mut Store, oneshot::Sender<Result<T>>) + Send + 'static,
    ) -> Outcome<T> {
        let (reply, outcome) = oneshot::channel();
        if let Some((jobs, _)) = &self.running {
            let _ = jobs.send(Box::new(|store| job(store, reply)));
        }
        Box::pin(async {
            outcome
                .await
                .unwrap_or_else(|_| Err(Error::Other("its thread has stopped".into())))
        })
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        if let Some((jobs, thread)) = self.running.take() {
            drop(jobs);
            let _ = thread.join();
        }
    }
}
