use anyhow::Result;
use std::fmt;
use std::time::{Duration, Instant};

/// Sorted durations.
pub(crate) struct Timings(Vec<Duration>);

impl Timings {
    /// Times `run` this many times.
    pub(crate) fn of<T>(runs: usize, mut run: impl FnMut() -> Result<T>) -> Result<Self> {
        (0..runs).map(|_| timed(&mut run).map(|(_, took)| took)).collect()
    }

    /// In milliseconds.
    pub(crate) fn percentile(&self, percent: usize) -> f64 {
        self.0[(self.0.len() * percent / 100).min(self.0.len() - 1)].as_secs_f64() * 1e3
    }

    pub(crate) fn median(&self) -> f64 {
        self.percentile(50)
    }
}

impl FromIterator<Duration> for Timings {
    fn from_iter<I: IntoIterator<Item = Duration>>(durations: I) -> Self {
        let mut durations = Vec::from_iter(durations);
        durations.sort_unstable();
        Self(durations)
    }
}

impl fmt::Display for Timings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "median {:.2} ms, p99 {:.2} ms", self.median(), self.percentile(99))
    }
}

pub(crate) fn timed<T>(run: impl FnOnce() -> Result<T>) -> Result<(T, Duration)> {
    let start = Instant::now();
    Ok((run()?, start.elapsed()))
}

pub(crate) fn report(what: &str, figure: impl fmt::Display) {
    println!("{what:<56}{figure}");
}
