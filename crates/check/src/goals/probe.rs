//! The part of the gate that runs inside the sandbox.

use std::fs::File;
use std::io::{self, Read, Seek};
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use pawl_core::{Error, Result};
use serde_json::Value;

use super::trial::{Action, Observed, Trial, Tried};

const START_TIMEOUT: Duration = Duration::from_secs(120);
const REQUEST_TIMEOUT: Duration = Duration::from_secs(30);

/// How much of the end of a log is kept.
const LOG_SIZE: usize = 16 << 10;

/// Tries each of `trials` in the current folder, and returns the results as JSON. `serve` starts the
/// application. Whatever is still running afterwards ends with this process's group.
pub fn probe(serve: &str, trials: &[String]) -> Result<String> {
    let trials = trials
        .iter()
        .map(|it| serde_json::from_str::<Trial>(it))
        .collect::<Result<Vec<_>, _>>()
        .map_err(|cause| Error::usage("cannot read a goal").cause(cause))?;
    // A command may ask the application too.
    let mut application = (!serve.is_empty()).then(|| Application::start(serve));
    let results = trials.iter().map(|trial| {
        let port = application.iter().flatten().map(|it| it.port).next();
        let attempt = match (&trial.action, &mut application) {
            (Action::Run(command), _) => run(command, port),
            (action, Some(Ok(application))) => application.send(action),
            (_, Some(Err(failure))) => Err(failure.clone()),
            (_, None) => Err(("no command starts the application".to_owned(), String::new())),
        };
        let (fault, never_ran, log) = match attempt {
            Ok((observed, log)) => (
                trial.fault(&observed),
                !trial.is_request() && matches!(observed.code, 126 | 127),
                log,
            ),
            Err((fault, log)) => (Some(fault), true, log),
        };
        let log = pawl_secrets::redact(&log);
        Tried {
            fault: fault.map(|it| pawl_secrets::redact(&it).into_owned()),
            never_ran,
            log: log[log.ceil_char_boundary(log.len().saturating_sub(LOG_SIZE))..].to_owned(),
        }
    });
    Ok(serde_json::json!(results.collect::<Vec<_>>()).to_string())
}

/// What was observed, or what went wrong; either with a log.
type Attempt<T> = Result<T, (String, String)>;

fn run(command: &str, port: Option<u16>) -> Attempt<(Observed, String)> {
    let attempt = || -> io::Result<_> {
        let [mut stdout, mut stderr] = [tempfile::tempfile()?, tempfile::tempfile()?];
        let status = shell(command, port)
            .stdout(stdout.try_clone()?)
            .stderr(stderr.try_clone()?)
            .status()?;
        let text = read(&mut stdout, 0);
        let log = format!("$ {command}\n{text}{}", read(&mut stderr, 0));
        Ok((Observed { code: status.code().unwrap_or(-1), text, ..Observed::default() }, log))
    };
    attempt().map_err(|cause| (format!("it cannot be started: {cause}"), String::new()))
}

struct Application {
    port: u16,
    output: File,
    /// How much of `output` an earlier request has had in its log.
    logged: u64,
    _child: Child,
}

impl Application {
    fn start(command: &str) -> Attempt<Self> {
        let spawn = || -> io::Result<_> {
            let port = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?.local_addr()?.port();
            // Reading must not move where the application writes.
            let file = tempfile::NamedTempFile::new()?;
            let (writer, output) = (file.reopen()?, file.reopen()?);
            let child = shell(&command.replace("{port}", "$PORT"), Some(port))
                .stdout(writer.try_clone()?)
                .stderr(writer)
                .spawn()?;
            Ok((port, output, child))
        };
        let (port, mut output, mut child) = spawn().map_err(|cause| {
            (format!("the application cannot be started: {cause}"), String::new())
        })?;
        let start = Instant::now();
        while TcpStream::connect((Ipv4Addr::LOCALHOST, port)).is_err() {
            let has_failed =
                child.try_wait().is_ok_and(|status| status.is_some_and(|it| !it.success()));
            if has_failed || start.elapsed() > START_TIMEOUT {
                return Err((
                    "the application does not listen on `$PORT`".to_owned(),
                    read(&mut output, 0),
                ));
            }
            std::thread::sleep(Duration::from_millis(10));
        }
        Ok(Self { port, output, logged: 0, _child: child })
    }

    fn send(&mut self, action: &Action) -> Attempt<(Observed, String)> {
        let Action::Send { method, target, headers, body } = action else {
            unreachable!("a command is run, not sent")
        };
        let mut request = ureq::http::Request::builder().method(&**method).uri(format!(
            "http://127.0.0.1:{}{}",
            self.port,
            target.replace(' ', "%20")
        ));
        request =
            headers.iter().fold(request, |request, (name, value)| request.header(name, value));
        if body.is_some() && !headers.keys().any(|name| name.eq_ignore_ascii_case("content-type")) {
            request = request.header("content-type", "application/json");
        }
        let body = body
            .as_ref()
            .map(|body| body.as_str().map_or_else(|| Value::to_string(body), str::to_owned));
        let config = ureq::Agent::config_builder()
            .http_status_as_error(false)
            .max_redirects(0)
            .proxy(None)
            .timeout_global(Some(REQUEST_TIMEOUT));
        let agent = config.build().new_agent();
        let response = match body {
            Some(body) => {
                request.body(body).map_err(ureq::Error::from).and_then(|it| agent.run(it))
            }
            None => request.body(()).map_err(ureq::Error::from).and_then(|it| agent.run(it)),
        };
        let observed = response.and_then(|mut response| {
            let headers = response
                .headers()
                .iter()
                .map(|(name, value)| {
                    (name.to_string(), String::from_utf8_lossy(value.as_bytes()).into_owned())
                })
                .collect();
            Ok(Observed {
                code: response.status().as_u16().into(),
                headers,
                text: String::from_utf8_lossy(&response.body_mut().read_to_vec()?).into_owned(),
            })
        });
        let printed = read(&mut self.output, self.logged);
        self.logged = self.output.stream_position().unwrap_or(self.logged);
        match observed {
            Ok(observed) => {
                let log =
                    format!("{printed}> {method} {target}\n< {}\n{}", observed.code, observed.text);
                Ok((observed, log))
            }
            Err(cause) => Err((format!("the application gives no answer: {cause}"), printed)),
        }
    }
}

fn shell(command: &str, port: Option<u16>) -> Command {
    let mut shell = Command::new("sh");
    shell
        .args(["-c", command])
        .stdin(Stdio::null())
        .envs(port.map(|port| ("PORT", port.to_string())));
    shell
}

fn read(file: &mut File, start: u64) -> String {
    let mut bytes = Vec::new();
    _ = file
        .seek(io::SeekFrom::Start(start))
        .and_then(|_| file.take(64 << 20).read_to_end(&mut bytes));
    String::from_utf8_lossy(&bytes).into_owned()
}
