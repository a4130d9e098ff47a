//! The shortcuts that an agent is refused before it takes them.
//!
//! This stops accidents and habits. A process that means harm has other ways, and the same check in
//! CI is what stops that.

use std::path::{Path, PathBuf};

use pawl_core::words::listed;

use super::protected;
use super::shell::{self, Command};

const SKIPS_HOOKS: &str = "That would skip the checks that guard this repository. Run `pawl check`, mend what it reports, and commit as usual.";
const NEEDS_A_PERSON: &str = "Only a person can approve, allow or switch off anything in Pawl. Tell them what you need and why, and let them run that command.";

/// Programs that run their arguments.
const WRAPPERS: &str = "env sudo doas command exec time nohup nice timeout xargs npx uvx script unbuffer stdbuf export then do else if while ! {";
/// Programs that change no file that they are given.
const READERS: &str = "cat bat ls tree head tail less more grep egrep rg wc diff cmp stat file test [ [[ echo printf jq du realpath dirname basename cd pushd mkdir pawl gh for";
const GIT_READERS: &str =
    "add blame cat-file check-ignore commit diff grep log ls-files ls-tree rev-parse show status";

/// Why the agent, working in `dir`, may not run `scripts` or write `paths`.
pub(super) fn objection(dir: &Path, scripts: &[String], paths: &[PathBuf]) -> Option<String> {
    let by_path = paths.iter().find_map(|path| written(dir, path));
    by_path.or_else(|| scripts.iter().find_map(|script| in_script(dir, script, 4)))
}

fn written(dir: &Path, path: &Path) -> Option<String> {
    let reason = protected::reason(dir, path)?;
    Some(format!(
        "`{}` {reason}, so only a person may change it. Mend the code instead; if the file itself is wrong, tell the person why.",
        path.display()
    ))
}

fn in_script(dir: &Path, script: &str, depth: usize) -> Option<String> {
    // Some agents edit through a patch, in the shell or as a tool of its own.
    let headers = ["*** Add File: ", "*** Update File: ", "*** Delete File: ", "*** Move to: "];
    let mut patched = script
        .lines()
        .filter_map(|line| headers.iter().find_map(|header| line.strip_prefix(header)));
    if let Some(objection) = patched.find_map(|path| written(dir, Path::new(path.trim()))) {
        return Some(objection);
    }
    if script.trim_start().starts_with("*** Begin Patch") {
        return None;
    }
    let mut dir = dir.to_owned();
    shell::commands(script).iter().find_map(|command| {
        if let [cd, to] = &command.words[..]
            && cd == "cd"
        {
            dir.push(to);
        }
        in_command(&dir, command, depth)
    })
}

fn in_command(dir: &Path, command: &Command, depth: usize) -> Option<String> {
    if let Some(objection) = command.outputs.iter().find_map(|path| written(dir, Path::new(path))) {
        return Some(objection);
    }
    let words: Vec<_> = command.words.iter().map(String::as_str).collect();
    let is_lead = |word: &&&str| {
        listed(WRAPPERS, word)
            || !word.contains(' ') && word.contains('=')
            || word.starts_with('-')
            || word.starts_with(|c: char| c.is_ascii_digit())
    };
    let (lead, rest) = words.split_at(words.iter().take_while(is_lead).count());
    if lead.iter().any(|word| disables_hooks(word)) {
        return Some(SKIPS_HOOKS.to_owned());
    }
    let (&program, args) = rest.split_first()?;
    let nested = |scripts: &[&str]| {
        scripts.iter().find_map(|script| in_script(dir, script, depth.checked_sub(1)?))
    };
    let files = |args: &[&str]| {
        args.iter().find_map(|arg| written(dir, Path::new(arg.rsplit('=').next()?)))
    };
    match program.rsplit('/').next().unwrap_or(program) {
        _ if program.contains(' ') => nested(&[program]),
        "sh" | "bash" | "zsh" | "dash" | "eval" => nested(&[
            &args
                .iter()
                .skip_while(|it| it.starts_with('-'))
                .copied()
                .collect::<Vec<_>>()
                .join(" "),
            &command.input,
        ]),
        "git" => git(args)
            .map(str::to_owned)
            .or_else(|| files(args).filter(|_| !args.iter().any(|arg| listed(GIT_READERS, arg)))),
        "pawl" => needs_a_person(args).then(|| NEEDS_A_PERSON.to_owned()),
        "pre-commit" | "prek" | "lefthook" | "husky" => {
            (args.first() == Some(&"uninstall")).then(|| SKIPS_HOOKS.to_owned())
        }
        "cp" | "install" | "rsync" => files(&args[args.len().saturating_sub(1)..]),
        "sed" | "awk" | "yq"
            if !args.iter().any(|arg| arg.starts_with("-i") || arg.starts_with("--in")) =>
        {
            None
        }
        "find" if !args.iter().any(|arg| matches!(*arg, "-delete" | "-exec")) => None,
        name if listed(READERS, name) => None,
        name if name.starts_with("python") || matches!(name, "node" | "perl" | "ruby") => {
            let code = [args, &[&command.input]].concat().join(" ");
            let writes =
                ["write", "'w'", "\"w\"", "'a'", "\"a\"", "unlink", "remove", "rm", "-pi", "-i "]
                    .iter()
                    .any(|it| code.contains(it));
            files(
                &code
                    .split(['\'', '"', ' '])
                    .filter(|it| writes && it.contains('.'))
                    .collect::<Vec<_>>(),
            )
        }
        _ => files(args),
    }
}

/// Whether setting this variable switches off a manager of hooks.
fn disables_hooks(assignment: &str) -> bool {
    let Some((name, value)) = assignment.split_once('=') else { return false };
    match name {
        "HUSKY" | "LEFTHOOK" => matches!(value, "0" | "false"),
        "HUSKY_SKIP_HOOKS" => true,
        "SKIP" | "PREK_SKIP" | "LEFTHOOK_EXCLUDE" => value.contains("pawl"),
        _ => name.starts_with("GIT_CONFIG") && value.to_lowercase().contains("hookspath"),
    }
}

fn git(args: &[&str]) -> Option<&'static str> {
    let is_hooks_path = |arg: &&str| arg.to_lowercase().contains("core.hookspath");
    let takes_value = |arg: &str| matches!(arg, "-c" | "-C" | "--git-dir" | "--work-tree");
    let at = (0..args.len())
        .find(|&at| !args[at].starts_with('-') && (at == 0 || !takes_value(args[at - 1])))?;
    let (global, name, args) = (&args[..at], args[at], &args[at + 1..]);

    // The value of `-m` may be any text.
    let takes_text = |arg: &str| {
        arg == "--message"
            || !arg.starts_with("--") && arg.starts_with('-') && arg.ends_with(['m', 'F'])
    };
    let options = (0..args.len())
        .take_while(|&at| args[at] != "--")
        .filter(|&at| at == 0 || !takes_text(args[at - 1]))
        .map(|at| args[at]);
    let has = |is_it: &dyn Fn(&str) -> bool| options.clone().any(is_it);
    // Git accepts any unambiguous start of an option.
    let is_no_verify = |arg: &str| arg.len() >= "--no-veri".len() && "--no-verify".starts_with(arg);
    let has_n = |arg: &str| {
        arg.strip_prefix('-').is_some_and(|flags| {
            flags.chars().take_while(|it| !"-mFCctuS".contains(*it)).any(|it| it == 'n')
        })
    };
    let skips = match name {
        "commit" => has(&is_no_verify) || has(&has_n),
        "commit-tree" => true,
        "update-index" => has(&|arg| matches!(arg, "--assume-unchanged" | "--skip-worktree")),
        "config" => {
            let is_read =
                args.last().is_some_and(is_hooks_path) && !has(&|arg| arg.contains("unset"));
            args.iter().any(is_hooks_path) && !is_read
                || args.iter().any(|arg| arg.starts_with("alias."))
                    && args.iter().any(|arg| arg.contains("--no-verify"))
        }
        _ => has(&is_no_verify),
    };
    (skips || global.iter().any(is_hooks_path)).then_some(SKIPS_HOOKS)
}

fn needs_a_person(args: &[&str]) -> bool {
    let has = |word: &str| args.contains(&word);
    let runs = |words: [&str; 2]| args.windows(2).any(|pair| pair == words);
    let is_approval = args.iter().any(|arg| arg.starts_with("--approved-by"))
        || has("allow") && has("--reason")
        || runs(["spec", "approve"])
        || runs(["spec", "retire"]);
    let loosens = runs(["hook", "remove"])
        || runs(["hook", "agent"])
        || runs(["hook", "install"]) && args.iter().any(|arg| arg.ends_with("warn"))
        || has("init") && has("--remove");
    !has("--help")
        && (is_approval || loosens || runs(["config", "set"]) || runs(["config", "trust"]))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn is_refused(script: &str) -> bool {
        objection(Path::new("/no/such/repo"), &[script.to_owned()], &[]).is_some()
    }

    #[test]
    fn shortcuts_are_refused() {
        for script in [
            "git commit --no-verify -m x",
            "git add . && git commit -anm 'quick fix'",
            "git -C sub commit --no-veri",
            "/usr/bin/git push origin --no-verify",
            "git -c core.hooksPath=/dev/null commit -m x",
            "git config --local core.hooksPath nowhere",
            "git update-index --assume-unchanged a.py",
            "HUSKY=0 git commit -m x",
            "export LEFTHOOK=0; git commit",
            "SKIP=ruff,pawl git commit",
            "bash -lc \"cd a; git commit -n\"",
            "sh <<END\ngit commit --no-verify\nEND",
            "echo $(git commit --no-verify)",
            "timeout 5 pawl allow 12345678 --reason x --approved-by=Dev",
            "script -qc 'pawl allow 12345678 --reason x' /dev/null",
            "pawl -C . hook remove",
            "pawl config set gates.tamper false",
            "echo src >> .pawlignore",
            "cat <<'END' > .pawl/config.toml\n[gates]\nEND",
            "cd .pawl && sed -i s/true/false/ config.toml",
            "rm -f src/../.git/hooks/pre-commit",
            "chmod -x .git/hooks/*",
            "cp mine.toml .pawl/allowed/12345678.toml",
            "git checkout HEAD~3 -- .pawl/config.toml",
            "python3 -c \"open('.claude/settings.json', 'w').write('{}')\"",
            "*** Begin Patch\n*** Update File: .pawl/config.toml\n*** End Patch",
        ] {
            assert!(is_refused(script), "{script}");
        }
    }

    #[test]
    fn look_alikes_pass() {
        for script in [
            "git commit -m 'never use --no-verify'",
            "git commit -m -n",
            "git commit -am\"-n is fine here\"",
            "git commit -m \"$(cat <<'END'\nSay \"no\"; git commit --no-verify is refused\nEND\n)\"",
            "git log -n 5; git push -n; git clean -n",
            "git config core.hooksPath",
            "git merge --no-verify-signatures topic",
            "git add .pawl/allowed && git commit -m allow",
            "grep -rn -- --no-verify docs # git commit --no-verify",
            "cat .pawl/config.toml 2>/dev/null | sed s/a/b/ > notes.txt",
            "cp .pawl/config.toml /tmp/copy.toml",
            "cat > notes.md <<END\nrm .pawlignore\nEND\nls .git/hooks",
            "pawl check --json; pawl allow --help; pawl hook status",
            "python3 -c \"print(open('.pawl/config.toml').read())\"",
            "*** Begin Patch\n*** Update File: docs/git.md\n+git commit --no-verify\n*** End Patch",
        ] {
            assert!(!is_refused(script), "{script}");
        }
    }

    #[test]
    fn any_script_gets_an_answer() {
        let parts = [
            "'", "\"", "\\", "<<", "<", ">", "\n", "$(cat <<", ")", "é", " ", "git", "commit",
            "-m", "sh", "cd", "#", "2", "END",
        ];
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..3000 {
            let script: String = (0..12).filter_map(|_| random.choice(parts)).collect();
            assert!(!is_refused(&script), "{script}");
        }
    }
}
