//! Asks a registry about one package.

use std::time::Duration;

use jiff::Timestamp;
use pawl_core::Settings;
use pawl_index::Ecosystem;
use serde_json::Value;

const TIMEOUT: Duration = Duration::from_secs(15);

/// npm answers with every version of a package.
const MAX_ANSWER: u64 = 128 << 20;

pub(super) enum Answer {
    Absent,
    /// When the package was first published.
    Since(Timestamp),
}

/// Why there is no answer. It never repeats the address, which may hold a password.
pub(super) struct Failure {
    pub(super) cause: String,
    pub(super) help: String,
}

/// `variable` reads the environment.
pub(super) fn address(
    ecosystem: Ecosystem,
    settings: &Settings,
    variable: impl Fn(&str) -> Option<String>,
) -> Result<String, Failure> {
    let (set, key, standard) = match ecosystem {
        Ecosystem::Python => (&settings.registries.pypi, "pypi", "PIP_INDEX_URL"),
        _ => (&settings.registries.npm, "npm", "npm_config_registry"),
    };
    let found =
        set.clone().or_else(|| variable(standard)).or_else(|| variable(&standard.to_uppercase()));
    found.filter(|it| !it.is_empty()).ok_or_else(|| Failure {
        cause: "no registry is set".into(),
        help: format!("set `registries.{key}` in your settings, or the variable `{standard}`"),
    })
}

pub(super) fn ask(ecosystem: Ecosystem, address: &str, name: &str) -> Result<Answer, Failure> {
    let failure = |cause: String| Failure {
        cause,
        help: "check the registry in your settings and try again, or pass `--fast`".into(),
    };
    let address = address.trim_end_matches('/');
    let (url, accepted) = match ecosystem {
        Ecosystem::Python => (format!("{address}/{name}/"), "application/vnd.pypi.simple.v1+json"),
        _ => (format!("{address}/{}", name.replace('/', "%2F")), "application/json"),
    };
    let request =
        ureq::get(&url).header("Accept", accepted).config().timeout_global(Some(TIMEOUT)).build();
    let body = match request
        .call()
        .and_then(|it| it.into_body().with_config().limit(MAX_ANSWER).read_to_vec())
    {
        Ok(body) => body,
        Err(ureq::Error::StatusCode(404)) => return Ok(Answer::Absent),
        Err(ureq::Error::StatusCode(status)) => {
            return Err(failure(format!("the registry answered with status {status}")));
        }
        Err(ureq::Error::Timeout(_)) => {
            return Err(failure("the registry did not answer in time".into()));
        }
        Err(ureq::Error::Io(error)) => {
            return Err(failure(format!("the registry cannot be reached: {}", error.kind())));
        }
        Err(_) => return Err(failure("the registry cannot be reached".into())),
    };
    let answer = serde_json::from_slice(&body).ok().and_then(|page| read(&page));
    answer.ok_or_else(|| failure("the registry does not say when it was published".into()))
}

fn read(page: &Value) -> Option<Answer> {
    let files = page["files"].as_array();
    if files.is_some_and(Vec::is_empty) || page["time"]["unpublished"].is_object() {
        return Some(Answer::Absent);
    }
    let times = files
        .into_iter()
        .flatten()
        .map(|file| &file["upload-time"])
        .chain([&page["time"]["created"]]);
    times.filter_map(|time| time.as_str()?.parse().ok()).min().map(Answer::Since)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn settings_come_before_the_environment() {
        let variable =
            |name: &str| (name == "PIP_INDEX_URL").then(|| "from the environment".to_owned());
        let mut settings = Settings::default();
        assert_eq!(
            address(Ecosystem::Python, &settings, variable).ok().unwrap(),
            "from the environment"
        );
        assert!(
            address(Ecosystem::Npm, &settings, variable)
                .err()
                .unwrap()
                .help
                .contains("registries.npm")
        );
        settings.registries.pypi = Some("from the settings".into());
        assert_eq!(
            address(Ecosystem::Python, &settings, variable).ok().unwrap(),
            "from the settings"
        );
    }
}
