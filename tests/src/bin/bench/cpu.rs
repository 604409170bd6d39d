//! Processor time, as Linux reports it.

use std::collections::HashMap;
use std::path::Path;
use std::thread;
use std::time::Duration;

use fs_err as fs;

use crate::{Measure, Unit};

const TICKS_PER_SECOND: f64 = 100.0;
const SAMPLING_INTERVAL: Duration = Duration::from_millis(50);

/// The time that a running process has used so far, without its children's.
pub(crate) fn seconds(pid: u32) -> Option<f64> {
    let stat = fs::read_to_string(format!("/proc/{pid}/stat")).ok()?;
    let user_and_system = stat.rsplit_once(')')?.1.split_whitespace().skip(11).take(2);
    let ticks: Option<f64> = user_and_system.map(|ticks| ticks.parse::<f64>().ok()).sum();
    Some(ticks? / TICKS_PER_SECOND)
}

pub(crate) fn measure(value: f64) -> Measure {
    Measure {
        name: "plugin's CPU",
        unit: Unit::Seconds,
        value,
    }
}

/// Does `work`, and adds up the time of every process that ran `executable` meanwhile.
pub(crate) fn of_executable(executable: &Path, work: impl FnOnce() + Send) -> Option<Measure> {
    let runs_it = |process: &Path| {
        process
            .join("exe")
            .read_link()
            .is_ok_and(|it| it == executable)
    };
    of_processes(runs_it, work).map(measure)
}

/// Likewise for each process whose folder in `/proc` `is_meant`. What each used after it was last
/// sampled is missed.
pub(crate) fn of_processes(
    is_meant: impl Fn(&Path) -> bool,
    work: impl FnOnce() + Send,
) -> Option<f64> {
    let mut used = HashMap::new();
    thread::scope(|threads| {
        let worker = threads.spawn(work);
        while !worker.is_finished() {
            let processes = fs::read_dir("/proc").into_iter().flatten().flatten();
            let pids = processes.filter_map(|it| {
                let pid = it.file_name().to_str()?.parse().ok()?;
                (used.contains_key(&pid) || is_meant(&it.path())).then_some(pid)
            });
            let sample = Vec::from_iter(pids.filter_map(|pid| Some((pid, seconds(pid)?))));
            used.extend(sample);
            thread::sleep(SAMPLING_INTERVAL);
        }
    });
    used.into_values().reduce(|sum, seconds| sum + seconds)
}

/// The time that all the machine's processors have worked so far. The engine does not wait for each
/// of its descendants, so nothing narrower has the whole of a run.
pub(crate) fn of_machine() -> f64 {
    let stat = fs::read_to_string("/proc/stat").unwrap();
    let user_nice_and_system = stat.split_whitespace().skip(1).take(3);
    user_nice_and_system
        .map(|it| it.parse::<f64>().unwrap())
        .sum::<f64>()
        / TICKS_PER_SECOND
}
