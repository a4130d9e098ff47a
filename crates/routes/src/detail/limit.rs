//! Rate limits.

use super::{dependency, mentions, name_of};
use crate::eval::{Evaluator, Value};
use crate::table::RateLimit;

/// The limit that `layer` sets, if it is a limiter.
pub(super) fn of<'a>(this: &mut Evaluator<'a>, layer: Value<'a>) -> Option<RateLimit> {
    let layer = dependency::target(layer).unwrap_or(layer);
    // Following every name would open the file of every guard.
    if !mentions(name_of(layer), "limit throttl") {
        return None;
    }
    let defined = this.definition_of(layer);
    let is_limiter = |name: &str| {
        matches!(name, "limit" | "shared_limit")
            || mentions(name, "ratelimit throttl limitbyip limitall limiter")
                && !mentions(name, "skip exempt classes")
    };
    if !is_limiter(name_of(layer)) && !is_limiter(name_of(defined)) {
        return None;
    }
    let Some(call) = defined.origin() else { return Some(RateLimit::default()) };
    let keywords = Value::Object(this.dict(call.keywords.iter().copied()));
    Some(from_options(this, &[&call.arguments[..], &[keywords]].concat()))
}

/// Reads a limiter's arguments: `"5/minute"`, `100, time.Minute`, or an object of options.
pub(crate) fn from_options<'a>(this: &mut Evaluator<'a>, arguments: &[Value<'a>]) -> RateLimit {
    let mut limit = RateLimit::default();
    let mut waiting: Vec<_> = arguments.iter().rev().map(|&it| ("", it)).collect();
    for _ in 0..64 {
        let Some((key, value)) = waiting.pop() else { break };
        match (key, this.force(value)) {
            (_, Value::Object(options)) if options.is_plain() => waiting.extend(options.entries()),
            ("" | "rate" | "limit_value" | "timeWindow", Value::Str(text)) => {
                let (count, window) =
                    text.split_once('/').or(text.split_once(" per ")).unwrap_or(("", text));
                limit = RateLimit {
                    requests: count.trim().parse().ok().or(limit.requests),
                    seconds: seconds(window).or(limit.seconds),
                };
            }
            (_, Value::External(name)) if let Some(unit) = name.strip_prefix("time.") => {
                limit.seconds = seconds(unit);
            }
            (_, Value::Int(number)) => {
                let number = u32::try_from(number).ok();
                match key {
                    "" if limit.requests.is_some() => limit.seconds = number,
                    "" | "max" | "limit" | "times" => limit.requests = number,
                    "windowMs" | "timeWindow" | "ttl" | "milliseconds" => {
                        limit.seconds = number.map(|it| it / 1000);
                    }
                    _ => {
                        limit.seconds = seconds(key)
                            .zip(number)
                            .and_then(|(unit, count)| unit.checked_mul(count))
                            .or(limit.seconds);
                    }
                }
            }
            _ => {}
        }
    }
    limit
}

/// The length of `minute`, `5 seconds` or `10m`.
fn seconds(window: &str) -> Option<u32> {
    let window = window.trim().to_lowercase();
    let unit = window.trim_start_matches(|it: char| it.is_ascii_digit());
    let count = window[..window.len() - unit.len()].parse().unwrap_or(1_u32);
    let units = [("seconds", 1_u32), ("minutes", 60), ("hours", 3_600), ("days", 86_400)];
    units
        .iter()
        .find(|it| !unit.trim().is_empty() && it.0.starts_with(unit.trim()))?
        .1
        .checked_mul(count)
}
