//! Makes guessing passwords slow.

use std::{
    collections::HashMap,
    net::IpAddr,
    time::{Duration, Instant},
};

use fanfold_model::{Problem, ProblemKind, text};
use parking_lot::Mutex;

use crate::Result;

const FORGOTTEN_AFTER: Duration = Duration::from_secs(3600);

/// Whom a wrong password counts against.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Guesser {
    /// Whoever tries this user's name from this address.
    OfUserFrom(String, IpAddr),
    /// Whoever tries this user's name, from anywhere.
    OfUser(String),
    /// Whoever tries any name from this address.
    Address(IpAddr),
    /// The browsers in which this user has signed in before. No stranger can slow them down.
    KnownTo(String),
}

impl Guesser {
    /// All that a try counts against if it comes from an unknown browser.
    pub fn stranger(user: &str, from: IpAddr) -> Vec<Self> {
        vec![Self::OfUserFrom(user.to_owned(), from), Self::OfUser(user.to_owned()), Self::Address(from)]
    }

    /// The wait doubles with each failure after the free ones. It stays short where it falls on others too.
    fn wait(&self, failures: u32) -> Duration {
        let (free, most_seconds) = match self {
            Self::OfUserFrom(..) | Self::KnownTo(_) => (5, 300),
            Self::OfUser(_) | Self::Address(_) => (20, 10),
        };
        Duration::from_secs(failures.checked_sub(free).map_or(0, |over| (1 << over.min(10)).min(most_seconds)))
    }
}

struct Failures {
    count: u32,
    last: Instant,
    before_last: Instant,
}

#[derive(Default)]
pub struct Slowdown(Mutex<HashMap<Guesser, Failures>>);

impl Slowdown {
    /// Counts the try as a failure until it is [forgiven](Self::forgive), so that many at once gain nothing.
    pub fn admit(&self, guessers: &[Guesser], now: Instant) -> Result<()> {
        let mut failures = self.0.lock();
        failures.retain(|_, known| now - known.last < FORGOTTEN_AFTER);
        let left =
            |guesser| failures.get(guesser).map(|known| guesser.wait(known.count).saturating_sub(now - known.last));
        if let Some(left) = guessers.iter().filter_map(left).max().filter(|left| !left.is_zero()) {
            let seconds = left.as_secs() + 1;
            let text =
                text!("too many failed attempts. Try again in {seconds} s", "失败次数过多，请在 {seconds} 秒后重试");
            return Err(Problem::new(ProblemKind::TooMany, text));
        }
        for guesser in guessers {
            let known = failures.entry(guesser.clone()).or_insert(Failures { count: 0, last: now, before_last: now });
            *known = Failures { count: known.count + 1, last: now, before_last: known.last };
        }
        Ok(())
    }

    /// An address gets only this try back, or signing in to one's own account would pay for guesses at others.
    pub fn forgive(&self, guessers: &[Guesser]) {
        let mut failures = self.0.lock();
        for guesser in guessers {
            match (guesser, failures.get_mut(guesser)) {
                (Guesser::Address(_), Some(known)) if known.count > 1 => {
                    (known.count, known.last) = (known.count - 1, known.before_last);
                }
                _ => _ = failures.remove(guesser),
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const PROXY: IpAddr = IpAddr::V4(std::net::Ipv4Addr::LOCALHOST);

    fn admits(slowdown: &Slowdown, user: &str, now: Instant) -> bool {
        slowdown.admit(&Guesser::stranger(user, PROXY), now).is_ok()
    }

    #[test]
    fn the_wait_doubles_after_five_failures_up_to_five_minutes_and_spares_other_users() {
        let (slowdown, start) = (Slowdown::default(), Instant::now());
        let at = |second| start + Duration::from_secs(second);
        let seconds = [0; 10].into_iter().chain(1..1200);
        let admitted = Vec::from_iter(seconds.filter(|second| admits(&slowdown, "admin", at(*second))));
        assert_eq!(admitted, [0, 0, 0, 0, 0, 1, 3, 7, 15, 31, 63, 127, 255, 511, 811, 1111]);
        assert!(admits(&slowdown, "mei", at(1200)));
        assert!(slowdown.admit(&[Guesser::KnownTo("admin".to_owned())], at(1200)).is_ok());
    }

    #[test]
    fn trying_many_names_is_slow_and_a_success_takes_back_only_itself() {
        let (slowdown, start) = (Slowdown::default(), Instant::now());
        let at = |second| start + Duration::from_secs(second);
        assert_eq!((0..100).filter(|name| admits(&slowdown, &name.to_string(), start)).count(), 20);
        assert!(admits(&slowdown, "own", at(1)));
        slowdown.forgive(&Guesser::stranger("own", PROXY));
        assert_eq!([1, 2, 3].map(|second| admits(&slowdown, "another", at(second))), [true, false, true]);
    }
}
