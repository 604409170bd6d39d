//! The secrets that the provider may yet quote in its log or in a crash's trace, neither of which
//! belongs to one call.
//!
//! Those are the secrets of its settings and of the calls in flight. The last few calls count too,
//! since a line that was logged during a call may be read just after it.

use std::collections::{BTreeMap, VecDeque};

use ferrospan_property::Secrets;
use parking_lot::Mutex;

const MAX_ENDED: usize = 64;
const MAX_ENDED_BYTES: usize = 512 * 1024;

static REGISTER: Mutex<Register> = Mutex::new(Register::new());

pub(super) fn all() -> Secrets {
    REGISTER.lock().all()
}

/// Takes the secrets out of what a provider wrote to its standard streams.
pub(crate) fn mask_provider_output(text: &str) -> String {
    all().mask(text)
}

/// Keeps some secrets among those in flight, until it is dropped.
pub(super) struct Lease(u64);

impl Lease {
    pub(super) fn new(secrets: Secrets) -> Self {
        Self(REGISTER.lock().begin(secrets))
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        REGISTER.lock().end(self.0);
    }
}

struct Register {
    leases: u64,
    leased: BTreeMap<u64, Secrets>,
    /// The latest first, each with its size.
    ended: VecDeque<(Secrets, usize)>,
}

impl Register {
    const fn new() -> Self {
        Self {
            leases: 0,
            leased: BTreeMap::new(),
            ended: VecDeque::new(),
        }
    }

    fn begin(&mut self, secrets: Secrets) -> u64 {
        self.leases += 1;
        self.leased.insert(self.leases, secrets);
        self.leases
    }

    fn end(&mut self, lease: u64) {
        let Some(secrets) = self.leased.remove(&lease) else {
            return;
        };
        let size = secrets.size();
        if size <= MAX_ENDED_BYTES {
            self.ended.push_front((secrets, size));
        }
        let mut bytes = 0;
        let fitting = self.ended.iter().take(MAX_ENDED).take_while(|(_, size)| {
            bytes += size;
            bytes <= MAX_ENDED_BYTES
        });
        self.ended.truncate(fitting.count());
    }

    fn all(&self) -> Secrets {
        let mut all = Secrets::default();
        let ended = self.ended.iter().map(|(secrets, _)| secrets);
        self.leased
            .values()
            .chain(ended)
            .for_each(|it| all.include(it));
        all
    }
}

#[cfg(test)]
mod tests {
    use ferrospan_property::Value;

    use super::*;

    #[test]
    fn what_is_held_does_not_grow_with_the_calls_that_have_ended() {
        let mut register = Register::new();
        let secrets = |text: String| Secrets::of([&Value::secret(text)]);
        register.begin(secrets("the-settings".into()));
        let mut call = |text| {
            let lease = register.begin(secrets(text));
            register.end(lease);
        };
        for number in 0..100 {
            call(format!("{number}{}", "x".repeat(MAX_ENDED_BYTES / 3)));
        }
        (0..1000).for_each(|number| call(format!("of-call-{number:03}")));
        call("x".repeat(MAX_ENDED_BYTES + 1));

        let all = register.all();
        assert_eq!(
            all.size(),
            "the-settings".len() + MAX_ENDED * "of-call-000".len()
        );
        assert_eq!(
            all.mask("the-settings of-call-000 of-call-999"),
            "[secret] of-call-000 [secret]"
        );
    }
}
