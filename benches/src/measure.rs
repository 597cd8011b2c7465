use anyhow::{Context, Result};
use std::fmt;
use std::time::{Duration, Instant};

/// Sorted durations.
pub(crate) struct Timings(Vec<Duration>);

impl Timings {
    /// Times `run` this many times.
    pub(crate) fn of<T>(runs: usize, mut run: impl FnMut() -> Result<T>) -> Result<Self> {
        (0..runs).map(|_| timed(&mut run).map(|(_, took)| took)).collect()
    }

    pub(crate) fn count(&self) -> usize {
        self.0.len()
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

/// The most memory that a process has held, in MB. Linux only, as is all that follows.
pub(crate) fn peak_memory(pid: u32) -> Result<f64> {
    megabytes(pid, "VmHWM:")
}

pub(crate) fn memory(pid: u32) -> Result<f64> {
    megabytes(pid, "VmRSS:")
}

pub(crate) fn open_files(pid: u32) -> Result<usize> {
    Ok(std::fs::read_dir(format!("/proc/{pid}/fd"))?.count())
}

fn megabytes(pid: u32, field: &str) -> Result<f64> {
    let status = std::fs::read_to_string(format!("/proc/{pid}/status"))?;
    let kilobytes = status.lines().find_map(|line| {
        line.strip_prefix(field)?.trim().trim_end_matches(" kB").parse::<f64>().ok()
    });
    Ok(kilobytes.context("the process has ended")? / 1024.0)
}

/// The share of one core that these processes use over a while.
pub(crate) fn cpu_percent(pids: &[u32], over: Duration) -> Result<f64> {
    // User and system time in hundredths of a second, with that of threads which have ended.
    let ticks = |pid| -> Result<u64> {
        let stat = std::fs::read_to_string(format!("/proc/{pid}/stat"))?;
        stat.split(' ').skip(13).take(2).map(|field| Ok(field.parse::<u64>()?)).sum()
    };
    let before: u64 = pids.iter().map(ticks).sum::<Result<_>>()?;
    std::thread::sleep(over);
    Ok((pids.iter().map(ticks).sum::<Result<u64>>()? - before) as f64 / over.as_secs_f64())
}
