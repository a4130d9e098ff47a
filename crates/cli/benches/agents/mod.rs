//! What agents wait for, beside a warm `check --fast` of the same change.
//!
//! Each run has a new process, so a server never gains from an earlier call.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Stdio};
use std::time::{Duration, Instant};

use pawl_testkit::Scratch;

use crate::SMALL;

type Timer = fn(&Scratch) -> Duration;

/// A name, the timer, and the target in milliseconds, which `true` adds to the time of the check.
const ROWS: &[(&str, Timer, f64, bool)] = &[
    ("agents: after-edit hook", hook, 10.0, true),
    ("agents: MCP check", mcp_check, 10.0, true),
    ("agents: watch update", watch, 10.0, true),
    ("agents: first MCP answer", mcp_start, 20.0, false),
];

const PAYLOAD: &str = r#"{"session_id": "bench"}"#;
const HELLO: &str = r#"{"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "bench", "version": "1"}}}"#;
const CHECK: &str = r#"{"jsonrpc": "2.0", "id": 2, "method": "tools/call", "params": {"name": "check", "arguments": {"fast": true}}}"#;

pub(crate) fn print(scratch: &Scratch, is_wanted: impl Fn(&str) -> bool) {
    scratch.sh(&format!("git reset -q --hard; echo '{PAYLOAD}' | pawl hook agent claude start"));
    for &(name, timer, target, is_relative) in ROWS.iter().filter(|row| is_wanted(row.0)) {
        let mut times = [Vec::new(), Vec::new()];
        for _ in 0..41 {
            for (timer, times) in [timer, check].iter().zip(&mut times) {
                scratch.sh("git reset -q --hard");
                times.push(timer(scratch).as_secs_f64() * 1000.0);
            }
        }
        let [ours, theirs] = times.map(|mut times| {
            times.sort_by(f64::total_cmp);
            times[times.len() / 2]
        });
        let (sign, limit) = if is_relative { ("+", theirs + target) } else { ("", target) };
        let outcome = if ours <= limit { "met" } else { "**missed**" };
        let ratio = ours / theirs;
        println!(
            "| {name} | | {ours:.1} | | `pawl check --fast` | {theirs:.1} | {ratio:.3} | {sign}{target} ms, {outcome} |"
        );
    }
}

fn check(scratch: &Scratch) -> Duration {
    let start = save(scratch);
    Pawl::start(scratch, "check --fast").finish();
    start.elapsed()
}

fn hook(scratch: &Scratch) -> Duration {
    let start = save(scratch);
    let mut pawl = Pawl::start(scratch, "hook agent claude after");
    pawl.send(PAYLOAD);
    pawl.finish();
    start.elapsed()
}

fn mcp_start(scratch: &Scratch) -> Duration {
    let start = Instant::now();
    let mut pawl = Pawl::start(scratch, "mcp");
    pawl.send(HELLO);
    pawl.await_line("serverInfo");
    start.elapsed()
}

fn mcp_check(scratch: &Scratch) -> Duration {
    let mut pawl = Pawl::start(scratch, "mcp");
    pawl.send(HELLO);
    pawl.await_line("serverInfo");
    let start = save(scratch);
    pawl.send(CHECK);
    pawl.await_line(r#""files":1"#);
    start.elapsed()
}

fn watch(scratch: &Scratch) -> Duration {
    let mut pawl = Pawl::start(scratch, "watch");
    pawl.await_line("nothing has changed");
    let start = save(scratch);
    pawl.await_line(SMALL);
    start.elapsed()
}

/// Makes an edit that no cache has seen, and says when.
fn save(scratch: &Scratch) -> Instant {
    let added = format!("\n\ndef added(x):\n    return x + {}\n", fastrand::u32(..));
    scratch.write(SMALL, scratch.read(SMALL) + &added);
    Instant::now()
}

struct Pawl(Child, BufReader<ChildStdout>);

impl Pawl {
    fn start(scratch: &Scratch, args: &str) -> Self {
        let mut command = scratch.command(env!("CARGO_BIN_EXE_pawl"));
        command.args(args.split(' ')).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut child = command.spawn().expect("Pawl starts");
        let stdout = BufReader::new(child.stdout.take().expect("it is piped"));
        Self(child, stdout)
    }

    fn send(&mut self, line: &str) {
        writeln!(self.0.stdin.as_ref().expect("it is piped"), "{line}").expect("Pawl reads");
    }

    fn await_line(&mut self, words: &str) {
        let mut line = String::new();
        self.1.read_line(&mut line).expect("Pawl prints text");
        assert!(line.contains(words), "`{words}` is not in `{line}`");
    }

    fn finish(&mut self) {
        assert!(self.0.wait().is_ok_and(|status| status.success()));
    }
}

impl Drop for Pawl {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}
