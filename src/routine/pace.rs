//! Keeping a routine within an agent's rate limit.

use std::collections::VecDeque;
use std::time::Duration;

use tokio::sync::Mutex;
use tokio::time::{Instant, sleep_until};

/// Google's quota for chat requests, which all the data agents of a project share. Other agents
/// state no limit, and are waited for when they say that they are busy.
const QUESTIONS_PER_MINUTE: usize = 30;
const MINUTE: Duration = Duration::from_secs(60);

/// When the questions of the last minute were sent.
#[derive(Default)]
pub(super) struct Pace(Mutex<VecDeque<Instant>>);

impl Pace {
    /// Waits until one more question may be sent.
    pub async fn wait(&self) {
        let mut sent = self.0.lock().await;
        if sent.len() == QUESTIONS_PER_MINUTE
            && let Some(oldest) = sent.pop_front()
        {
            sleep_until(oldest + MINUTE).await;
        }
        sent.push_back(Instant::now());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test(start_paused = true)]
    async fn the_thirty_first_question_waits_for_the_minute_to_pass() {
        let (pace, start) = (Pace::default(), Instant::now());
        for _ in 0..30 {
            pace.wait().await;
        }
        assert_eq!(start.elapsed(), Duration::ZERO);
        pace.wait().await;
        assert_eq!(start.elapsed(), MINUTE);
    }
}
