//! Lengths of time, as people write them and as waypath shows them. They are held in milliseconds.

use std::fmt;

const SECOND: u64 = 1_000;
const MINUTE: u64 = 60 * SECOND;
const HOUR: u64 = 60 * MINUTE;
const DAY: u64 = 24 * HOUR;

const UNITS: [(u64, &[&str]); 6] = [
    (1, &["ms", "msec", "msecs", "millis", "millisecond", "milliseconds"]),
    (SECOND, &["s", "sec", "secs", "second", "seconds"]),
    (MINUTE, &["min", "mins", "m", "minute", "minutes"]),
    (HOUR, &["h", "hr", "hrs", "hour", "hours"]),
    (DAY, &["d", "day", "days"]),
    (7 * DAY, &["week", "weeks"]),
];

/// Reads `30s`, `1.5 sec` or `1h 30min`. Bare digits are milliseconds.
///
/// `None` for any other text, for a time that is no whole number of milliseconds, and for one that is too long.
pub fn parse(text: &str) -> Option<u64> {
    let mut rest = text.trim();
    if rest.bytes().all(|byte| byte.is_ascii_digit()) {
        return rest.parse().ok();
    }
    let (mut total, mut last_unit) = (0_u64, u64::MAX);
    while !rest.is_empty() {
        let (number, after) = split_while(rest, |c| c.is_ascii_digit() || c == '.');
        let (word, after) = split_while(after.trim_start(), char::is_alphabetic);
        let is_named = |names: &[&str]| names.iter().any(|name| name.eq_ignore_ascii_case(word));
        // The larger unit comes first, so `5s 5s` is no time.
        let &(unit, _) = UNITS.iter().find(|&&(unit, names)| unit < last_unit && is_named(names))?;
        total = total.checked_add(times(number, unit)?)?;
        (rest, last_unit) = (after.trim_start(), unit);
    }
    Some(total)
}

/// A quick test that every label passes which is a timer, or [resembles one](resembles_timer).
pub(crate) fn begins_like_timer(label: &str) -> bool {
    let begins = |word: &str| label.get(..word.len()).is_some_and(|start| start.eq_ignore_ascii_case(word));
    ["after", "every", "tm", "xstate.after"].into_iter().any(begins)
}

/// The delay of a label that is a timer, and whether it repeats.
pub(crate) fn of_timer(label: &str) -> Option<(u64, bool)> {
    // XState makes the event `xstate.after(1000)#light.red` or `xstate.after.1000.light.red` of a delay.
    if let Some(rest) = label.strip_prefix("xstate.after") {
        let digits = rest.strip_prefix(['(', '.'])?.split([')', '.']).next()?;
        return Some((digits.parse().ok()?, false));
    }
    let (word, rest) = label.split_at(label.find(|c: char| !c.is_ascii_alphabetic())?);
    let repeats = word.eq_ignore_ascii_case("every");
    if !repeats && !word.eq_ignore_ascii_case("after") && word != "tm" {
        return None;
    }
    let rest = rest.trim_start_matches([' ', ':']);
    let inside = rest.strip_prefix('(').and_then(|rest| rest.strip_suffix(')'));
    // Stateflow puts a comma before the unit, as in `after(30, sec)`.
    let time = inside.map_or(rest.to_owned(), |inside| match inside.split_once(',') {
        Some((number, unit)) if unit.trim().starts_with(char::is_alphabetic) => format!("{number} {unit}"),
        _ => inside.to_owned(),
    });
    Some((parse(time.trim())?, repeats))
}

/// Whether `label` is that of a timer of just this time.
pub(crate) fn is_said_by(label: &str, ms: u64) -> bool {
    of_timer(label).is_some_and(|(delay, _)| delay == ms)
}

/// Whether a label that [`of_timer`] cannot read was likely meant as one, such as `after 1,5 s` or `after 30s idle`.
pub(crate) fn resembles_timer(label: &str) -> bool {
    const OTHER_UNITS: [&str; 7] = ["ns", "us", "µs", "month", "months", "year", "years"];
    let (word, rest) = split_while(label, char::is_alphabetic);
    let is_unit = |word: &str| {
        let mut names = UNITS.iter().flat_map(|(_, names)| *names).chain(&OTHER_UNITS);
        names.any(|name| name.eq_ignore_ascii_case(word))
    };
    let has_unit = |after_digit: &str| is_unit(split_while(after_digit.trim_start(), char::is_alphabetic).0);
    ["after", "every"].iter().any(|start| start.eq_ignore_ascii_case(word))
        && rest.split(|c: char| c.is_ascii_digit()).skip(1).any(has_unit)
        && of_timer(label).is_none()
}

/// The time of a step in words, such as `wait 29s`, `the user waits for 2 minutes` or `30 seconds pass`.
pub(crate) fn of_wait(words: &str) -> Option<u64> {
    let (before, rest) = words.split_at(words.find(|c: char| c.is_ascii_digit())?);
    if !rest.ends_with(char::is_alphabetic) {
        return None;
    }
    let (before, rest) = (format!(" {}", before.to_lowercase()), rest.to_lowercase());
    let verb = before.strip_suffix("for ").unwrap_or(&before);
    if verb.ends_with(" wait ") || verb.ends_with(" waits ") {
        return parse(&rest);
    }
    let endings = [" pass", " passes", " elapse", " elapses", " have passed", " has passed"];
    let time = endings.iter().find_map(|ending| rest.strip_suffix(ending))?;
    parse(time).filter(|_| before == " " && time.ends_with(char::is_alphabetic))
}

/// The time as a number of seconds, such as `0.25` or `360`.
pub(crate) fn in_seconds(ms: u64) -> String {
    format!("{}.{:03}", ms / SECOND, ms % SECOND).trim_end_matches('0').trim_end_matches('.').to_owned()
}

fn split_while(text: &str, is_part: impl Fn(char) -> bool) -> (&str, &str) {
    text.split_at(text.find(|c| !is_part(c)).unwrap_or(text.len()))
}

/// The decimal `number` times `unit`, if that is a whole number.
fn times(number: &str, unit: u64) -> Option<u64> {
    let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
    let digits: u128 = [whole, fraction].concat().parse().ok()?;
    let scale = 10_u128.checked_pow(fraction.len().try_into().ok()?)?;
    let product = digits.checked_mul(unit.into())?;
    product.is_multiple_of(scale).then(|| (product / scale).try_into().ok())?
}

/// The time as one word, such as `250ms`, `1.5s` or `6min`, which [`parse`] reads back exactly.
pub fn show(ms: u64) -> String {
    if ms < SECOND {
        return format!("{ms}ms");
    }
    let units = [(DAY, "d"), (HOUR, "h"), (MINUTE, "min"), (SECOND, "s")];
    match units.into_iter().find(|&(unit, _)| ms.is_multiple_of(unit)) {
        Some((unit, name)) => format!("{}{name}", ms / unit),
        None => format!("{}s", in_seconds(ms)),
    }
}

/// How much a timer of the system under test may be off.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Slack {
    Milliseconds(u64),
    /// A share of the timer's own time.
    Percent(u8),
}

impl Default for Slack {
    fn default() -> Self {
        Self::Percent(10)
    }
}

impl Slack {
    pub const EXPECTED: &str = "a time such as 500ms or 2s, or a share from 1% to 100%";

    pub fn parse(text: &str) -> Option<Self> {
        match text.trim().strip_suffix('%') {
            Some(share) => {
                share.trim().parse().ok().filter(|share| (1..=100).contains(share)).map(Self::Percent)
            }
            None => parse(text).filter(|&ms| ms > 0).map(Self::Milliseconds),
        }
    }

    /// The slack of a timer in milliseconds: at least 1, but never more than `delay_ms`.
    pub fn of(self, delay_ms: u64) -> u64 {
        let slack = match self {
            Self::Milliseconds(ms) => ms,
            Self::Percent(share) => {
                (u128::from(delay_ms) * u128::from(share) / 100).try_into().unwrap_or(u64::MAX)
            }
        };
        slack.max(1).min(delay_ms)
    }
}

impl fmt::Display for Slack {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Milliseconds(ms) => f.write_str(&show(ms)),
            Self::Percent(share) => write!(f, "{share}%"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn times_are_read_as_people_write_them() {
        let times = [
            ("30s", 30_000),
            (" 30 S ", 30_000),
            ("1.5 sec", 1_500),
            (".5s", 500),
            ("6 min", 360_000),
            ("2 minutes", 120_000),
            ("1h 30min", 5_400_000),
            ("1m30s", 90_000),
            ("500ms", 500),
            ("1 day", 86_400_000),
            ("1000", 1_000),
        ];
        for (text, ms) in times {
            assert_eq!(parse(text), Some(ms), "{text}");
        }
        let others =
            ["", "lunch", "s", ".s", "1.5", "3 tries", "5s 5s", "1h 30", "-1s", "0.5ms", "1.2.3s", "1,5s"];
        for text in others.into_iter().chain(["99999999999999999999", "9999999999999999 days"]) {
            assert_eq!(parse(text), None, "{text}");
        }
    }

    #[test]
    fn only_labels_with_a_time_are_timers() {
        for (label, delay) in [
            ("after 30s", 30_000),
            ("After(30 s)", 30_000),
            ("after (6 min)", 360_000),
            ("after: 2 hours", 7_200_000),
            ("after 1000", 1_000),
            ("after(1.5, sec)", 1_500),
            ("tm(500)", 500),
            ("xstate.after(250)#light.red", 250),
            ("xstate.after.250.light.red", 250),
        ] {
            assert_eq!(of_timer(label), Some((delay, false)), "{label}");
        }
        assert_eq!(of_timer("every 5s"), Some((5_000, true)));
        for label in ["after lunch", "after 3 tries", "afternoon 5", "after", "after(n)", "tm", "after_5s"] {
            assert_eq!(of_timer(label), None, "{label}");
        }
    }

    #[test]
    fn a_label_with_a_time_that_is_no_timer_is_told_from_other_events() {
        assert!(["after 1,5 s", "After 30s idle", "every 2 months"].into_iter().all(resembles_timer));
        assert!(!["after 30s", "after 3 tries", "after lunch", "sleep 5s"].into_iter().any(resembles_timer));
    }

    #[test]
    fn waits_are_read_in_words() {
        for words in ["wait 30s", "I wait 30 s", "The user waits for 0.5 minutes", "30 seconds pass"] {
            assert_eq!(of_wait(words), Some(30_000), "{words}");
        }
        for words in ["wait 30", "await 30s", "30 pass", "up to 30s pass", "wait 30s more", "30s"] {
            assert_eq!(of_wait(words), None, "{words}");
        }
    }

    #[test]
    fn a_time_is_shown_exactly() {
        assert_eq!(
            [29_000, 1_500, 360_000, 250, 90_000, 1_001].map(show).join(" "),
            "29s 1.5s 6min 250ms 90s 1.001s"
        );
        for ms in (0..200_000).step_by(7).chain([HOUR, 3 * DAY, u64::MAX]) {
            assert_eq!(parse(&show(ms)), Some(ms));
        }
    }

    #[test]
    fn slack_lies_between_a_millisecond_and_the_delay() {
        let of = |text, delay| Slack::parse(text).map(|slack| slack.of(delay));
        assert_eq!(
            [of("10%", 30_000), of("10%", 5), of("2s", 500), of("2s", 0)],
            [3_000, 1, 500, 0].map(Some)
        );
        assert_eq!([of("0%", 9), of("101%", 9), of("0s", 9), of("soon", 9)], [None; 4]);
    }
}
