//! Peak resident memory, as Linux reports it.

use fs_err as fs;

use crate::{Measure, Unit};

/// The peak of a running plugin, and its sum with those of its running children. Without `/proc`, nothing.
pub(crate) fn peaks(plugin: u32) -> Vec<Measure> {
    let Some(own) = status(plugin).and_then(|status| peak(&status)) else {
        return Vec::new();
    };
    let processes = fs::read_dir("/proc").unwrap().flatten();
    let children: f64 = processes
        .filter_map(|entry| status(entry.file_name().to_str()?.parse().ok()?))
        .filter(|status| field(status, "PPid:") == Some(plugin))
        .filter_map(|status| peak(&status))
        .sum();
    [
        ("plugin's peak memory", own),
        ("with the provider's", own + children),
    ]
    .map(|(name, value)| Measure {
        name,
        unit: Unit::Mebibytes,
        value,
    })
    .into()
}

fn status(pid: u32) -> Option<String> {
    fs::read_to_string(format!("/proc/{pid}/status")).ok()
}

fn peak(status: &str) -> Option<f64> {
    Some(f64::from(field(status, "VmHWM:")?) / 1024.0)
}

fn field(status: &str, name: &str) -> Option<u32> {
    let value = status.lines().find_map(|line| line.strip_prefix(name))?;
    value.split_whitespace().next()?.parse().ok()
}
