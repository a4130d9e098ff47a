use pawl_core::Gate;
use pawl_index::Ecosystem;

use super::SCRIPT;
use crate::formats::diff::unformatted;
use crate::{Folder, Takes, Tool};

pub(super) static FORMAT: Tool = Tool {
    name: "prettier",
    gate: Gate::Format,
    install: "npm install --save-dev prettier",
    // Many projects leave their prose and data out, in ways that only their scripts show.
    extensions: &[
        "js", "jsx", "mjs", "cjs", "ts", "tsx", "mts", "cts", "vue", "svelte", "astro", "css",
        "scss", "less",
    ],
    settings: &[".prettierrc", "prettier.config.", ".prettierignore"],
    takes: Takes::Files,
    is_used,
    command: |call| {
        call.line(
            "prettier --list-different --ignore-unknown --no-error-on-unmatched-pattern",
            "**/*.{js,jsx,mjs,cjs,ts,tsx,mts,cts,vue,svelte,astro,css,scss,less}",
        )
    },
    read: |call, output| {
        let different = output
            .stdout
            .lines()
            .filter(|path| call.dir.join(path).is_file())
            .map(|path| unformatted(path, 0));
        let errors = output.stderr.lines().filter_map(|line| line.strip_prefix("[error] "));
        let unparsed =
            errors.filter_map(|line| Some(unformatted(line.split_once(": SyntaxError")?.0, 0)));
        let unparsed: Vec<_> = unparsed.collect();
        (output.code()? < 2 || !unparsed.is_empty()).then(|| different.chain(unparsed).collect())
    },
    fix: Some(|call| call.line("prettier --write --ignore-unknown", "")),
    ..SCRIPT
};

/// Code generators need the package too, so declaring it is not enough.
pub(super) fn is_used(folder: &Folder<'_>) -> bool {
    folder.has(&[".prettierrc", "prettier.config."])
        || folder.sets("package.json", &["prettier"])
        || folder.declares(Ecosystem::Npm, "prettier")
            && folder.scripts().iter().flatten().any(|word| word == "prettier")
}
