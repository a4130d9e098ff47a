//! An operation on a thread of its own, which a client can follow, cancel, or come back for.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use pawl_core::{Code, Error, Result};
use pawl_ops::check::{Caller, Progress};
use rmcp::RoleServer;
use rmcp::model::ProgressNotificationParam;
use rmcp::service::RequestContext;
use tokio::task::JoinHandle;
use tokio::time::sleep;

const PROGRESS_EVERY: Duration = Duration::from_millis(250);

/// Dropping it ends the programs that it runs.
pub(crate) struct Job<T> {
    pub(crate) progress: Arc<Progress>,
    thread: JoinHandle<Result<T>>,
}

impl<T: Send + 'static> Job<T> {
    /// Whoever calls over MCP is an agent.
    pub(crate) fn start(work: impl FnOnce(&Caller) -> Result<T> + Send + 'static) -> Self {
        let progress = Arc::<Progress>::default();
        let caller = Caller::agent(progress.clone());
        Self { progress, thread: tokio::task::spawn_blocking(move || work(&caller)) }
    }

    pub(crate) async fn result(&mut self) -> Result<T> {
        (&mut self.thread).await.unwrap_or_else(|_| {
            Err(Error::new(Code::Internal, "Pawl failed, and has no result")
                .hint("please report it"))
        })
    }

    /// Tells the client how far it is. `None` if it has not ended within `patience`.
    pub(crate) async fn follow(
        &mut self,
        request: &RequestContext<RoleServer>,
        patience: Duration,
    ) -> Option<Result<T>> {
        let progress = self.progress.clone();
        tokio::select! {
            biased;
            result = self.result() => Some(result),
            () = request.ct.cancelled() => Some(Err(Error::usage("the call was cancelled"))),
            () = sleep(patience) => None,
            () = report(&progress, request) => None,
        }
    }
}

impl<T> Drop for Job<T> {
    fn drop(&mut self) {
        self.progress.cancelled.store(true, Relaxed);
    }
}

/// Never ends. Nobody knows how long a test suite takes, so the number counts seconds.
async fn report(progress: &Progress, request: &RequestContext<RoleServer>) {
    let Some(token) = request.meta.get_progress_token() else {
        return std::future::pending().await;
    };
    for turn in 1.. {
        sleep(PROGRESS_EVERY).await;
        let note =
            ProgressNotificationParam::new(token.clone(), (PROGRESS_EVERY * turn).as_secs_f64());
        _ = request.peer.notify_progress(note.with_message(progress.to_string())).await;
    }
}
