use std::{
    fmt::Display,
    time::{Duration, Instant},
};

use fanfold_testbed::Process;

pub const UNKNOWN: &str = "measured only on Linux";

pub fn header() {
    println!("| Scenario | Measure | Result |\n|---|---|---|");
}

pub fn row(scenario: &str, measure: &str, result: impl Display) {
    println!("| {scenario} | {measure} | {result} |");
}

pub fn time(duration: Duration) -> String {
    match duration.as_secs_f64() {
        seconds if seconds < 1.0 => format!("{:.1} ms", seconds * 1000.0),
        seconds => format!("{seconds:.2} s"),
    }
}

pub fn memory(process: &Process) -> String {
    megabytes(process.megabytes("VmRSS"))
}

pub fn peak_memory(process: &Process) -> String {
    megabytes(process.peak_megabytes())
}

fn megabytes(known: Option<f64>) -> String {
    known.map_or_else(|| UNKNOWN.to_owned(), |megabytes| format!("{megabytes:.0} MB"))
}

/// `1234567` as `1,234,567`.
pub fn count(number: u64) -> String {
    if number < 1000 { number.to_string() } else { format!("{},{:03}", count(number / 1000), number % 1000) }
}

pub fn per_second(items: u64, took: Duration) -> u64 {
    (items as f64 / took.as_secs_f64()) as u64
}

pub fn rate(items: u64, took: Duration) -> String {
    count(per_second(items, took))
}

/// Waits until a server has done its indexing and upkeep. The index begins 2 s after a run.
pub fn wait_until_idle(server: &Process) {
    const QUIET: Duration = Duration::from_secs(3);
    while let Some(before) = server.cpu_time() {
        std::thread::sleep(QUIET);
        if server.cpu_time().is_none_or(|after| after - before < QUIET / 50) {
            return;
        }
    }
}

pub fn timed<T>(work: impl FnOnce() -> T) -> (Duration, T) {
    let start = Instant::now();
    let value = work();
    (start.elapsed(), value)
}

/// The least sample that `percent` of them do not exceed.
pub fn percentile(samples: &mut [Duration], percent: usize) -> Duration {
    *samples.select_nth_unstable((samples.len() * percent).div_ceil(100) - 1).1
}

pub fn median_of(times: u64, mut measure: impl FnMut() -> Duration) -> Duration {
    percentile(&mut Vec::from_iter((0..times).map(|_| measure())), 50)
}
