//! The modules of JavaScript and TypeScript: relative paths, aliases, workspaces and packages.

use std::sync::Arc;

use pawl_git::Entry;
use rustc_hash::FxHashSet;

use super::{Memo, Presence, Project, Resolution, Resolver, stdlib};
use crate::{Ecosystem, Format, Source, paths};

const ENDINGS: &[&str] = &[
    ".ts", ".tsx", ".js", ".jsx", ".mjs", ".cjs", ".mts", ".cts", ".d.ts", ".d.mts", ".d.cts",
    ".json",
];

/// Folders that builds write to.
const BUILT: &[&str] =
    &["dist", "build", "out", "pkg", "target", "gen", "coverage", "node_modules", "+types"];

/// What bundlers load and this resolver does not insist on.
const ASSETS: &str = "avif bmp css csv eot frag gif glsl gql graphql html ico jpeg jpg less md mdx mp3 \
    mp4 node ogg otf pdf png sass scss sql styl svg toml ttf txt vert wasm wav webm webp woff woff2 xml \
    yaml yml";

#[derive(Default)]
pub(super) struct State<'a> {
    /// A barrel may lead to hundreds of files, and is asked for the same names again and again.
    names: Memo<(Vec<&'a str>, String), Presence>,
    settings: Memo<String, Arc<Settings>>,
}

/// What the tsconfig files and import maps over a folder say, with every path from the root.
#[derive(Default)]
struct Settings {
    aliases: Vec<(String, Vec<String>)>,
    base_urls: Vec<String>,
    has_root_dirs: bool,
}

pub(super) fn resolve<'a>(
    resolver: &Resolver<'a>,
    importer: &str,
    specifier: &str,
) -> Resolution<'a> {
    if matches!(specifier, "." | "..")
        || specifier.starts_with("./")
        || specifier.starts_with("../")
    {
        let Some(place) = paths::join(paths::folder(importer), specifier) else {
            return Resolution::Unknown;
        };
        return match locate(resolver, &place) {
            Resolution::Missing if settings(resolver, importer).has_root_dirs => Resolution::Unseen,
            found => found,
        };
    }
    let name = package_name(specifier);
    if specifier.starts_with("node:") || name.is_some_and(|name| stdlib::has(stdlib::NODE, name)) {
        return Resolution::Builtin;
    }
    let aliased = through_alias(resolver, importer, specifier);
    match (aliased, name) {
        (Some(found @ (Resolution::Files(_) | Resolution::Unknown)), _) => found,
        (Some(absent), Some(name))
            if version_wanted(resolver, importer, name).is_none()
                && resolver.projects_named(Ecosystem::Npm, name).is_empty() =>
        {
            absent
        }
        (_, Some(name)) => in_package(resolver, importer, name, &specifier[name.len()..]),
        (aliased, None) => aliased.unwrap_or(Resolution::Unknown),
    }
}

/// The package that a bare specifier starts with, if it could be one.
fn package_name(specifier: &str) -> Option<&str> {
    let parts = if specifier.starts_with('@') { 2 } else { 1 };
    let name =
        specifier.match_indices('/').nth(parts - 1).map_or(specifier, |(end, _)| &specifier[..end]);
    let is_part = |part: &str| {
        part.starts_with(|it: char| it.is_ascii_alphanumeric())
            && part.chars().all(|it| it.is_ascii_alphanumeric() || matches!(it, '-' | '_' | '.'))
    };
    let unscoped = name.strip_prefix('@').unwrap_or(name);
    (unscoped.split('/').count() == parts && unscoped.split('/').all(is_part)).then_some(name)
}

/// `None` if no alias claims the specifier.
fn through_alias<'a>(
    resolver: &Resolver<'a>,
    importer: &str,
    specifier: &str,
) -> Option<Resolution<'a>> {
    let settings = settings(resolver, importer);
    let (pattern, mut places) = expand(&settings.aliases, specifier).unwrap_or(("*", Vec::new()));
    if let Some(package) =
        resolver.nearest(importer, Format::PackageJson).filter(|_| specifier.starts_with('#'))
        && let Some((_, targets)) = expand(&package.manifest.aliases, specifier)
    {
        return Some(in_project(resolver, &package, &targets));
    }
    let claimed = if pattern == "*" { 0 } else { places.len() };
    places.extend(settings.base_urls.iter().filter_map(|base| paths::join(base, specifier)));
    if let Some(found) = places.iter().find_map(|place| existing(resolver, place)) {
        return Some(found);
    }
    // Below `baseUrl`, a path into a folder of the project is no package.
    let is_local = |place: &&String| {
        let top = specifier
            .split_once('/')
            .map(|(_, rest)| &place[..place.len().saturating_sub(rest.len())]);
        top.is_some_and(|top| !top.is_empty() && !resolver.starting_with(top).is_empty())
    };
    let expected = places[..claimed].iter().chain(places[claimed..].iter().filter(is_local));
    let absences: Vec<_> = expected.map(|place| absence(resolver, place)).collect();
    absences.iter().find(|it| **it != Resolution::Missing).or(absences.first()).cloned()
}

/// The most exact pattern that matches `specifier`, and the targets of all like it with `*` filled in.
fn expand<'m>(
    aliases: &'m [(String, Vec<String>)],
    specifier: &str,
) -> Option<(&'m str, Vec<String>)> {
    let star = |pattern: &str| match pattern.split_once('*') {
        Some((before, after)) => {
            Some((before.len(), specifier.strip_prefix(before)?.strip_suffix(after)?))
        }
        None => (pattern == specifier).then_some((usize::MAX, "")),
    };
    let matches = aliases.iter().filter_map(|(pattern, _)| Some((star(pattern)?, pattern)));
    let ((_, filling), best) = matches.max_by_key(|((exactness, _), _)| *exactness)?;
    let targets =
        aliases.iter().filter(|(pattern, _)| pattern == best).flat_map(|(_, targets)| targets);
    Some((best, targets.map(|target| target.replace('*', filling)).collect()))
}

fn settings(resolver: &Resolver<'_>, importer: &str) -> Arc<Settings> {
    resolver.script.settings.get(paths::folder(importer).to_owned(), || {
        let mut settings = Settings::default();
        for project in resolver
            .projects_above(importer, Ecosystem::Npm)
            .filter(|it| it.format != Format::PackageJson)
        {
            let chain = with_includes(resolver, project);
            let base_url = chain.iter().find_map(|it| it.path(it.manifest.roots.first()?));
            for link in &chain {
                let base = base_url.as_deref().unwrap_or(paths::folder(link.entry.path()));
                let from_root = |target: &String| match target.strip_prefix("${configDir}/") {
                    Some(rest) => chain[0].path(rest),
                    None => paths::join(base, target),
                };
                let aliases = link.manifest.aliases.iter();
                settings.aliases.extend(aliases.map(|(pattern, targets)| {
                    (pattern.clone(), targets.iter().filter_map(from_root).collect())
                }));
                settings.has_root_dirs |= link.manifest.is_loose;
            }
            settings.base_urls.extend(base_url);
        }
        Arc::new(settings)
    })
}

/// A tsconfig, then all that it extends or refers to.
fn with_includes<'a>(resolver: &Resolver<'a>, first: Project<'a>) -> Vec<Project<'a>> {
    let mut chain = vec![first];
    let mut next = 0;
    while let Some(project) = chain.get(next).cloned() {
        next += 1;
        for include in &project.manifest.includes {
            let place = match package_name(include)
                .and_then(|name| Some((name, resolver.projects_named(Ecosystem::Npm, name).pop()?)))
            {
                Some((name, package)) => {
                    package.path(include[name.len()..].trim_start_matches('/'))
                }
                None => project.path(include),
            };
            let file = place.and_then(|place| {
                ["", ".json", "/tsconfig.json"]
                    .iter()
                    .find_map(|it| resolver.file(&format!("{place}{it}")))
            });
            chain.extend(
                file.filter(|file| chain.iter().all(|it| it.entry != *file))
                    .map(|it| resolver.project(it, Format::Tsconfig)),
            );
        }
    }
    chain
}

fn version_wanted(resolver: &Resolver<'_>, importer: &str, name: &str) -> Option<Source> {
    resolver.projects_above(importer, Ecosystem::Npm).find_map(|project| {
        project.manifest.dependencies.iter().find(|it| it.name == name).map(|it| it.source.clone())
    })
}

/// Resolves `subpath`, which is empty or starts with a slash, in a package that may be a workspace's.
fn in_package<'a>(
    resolver: &Resolver<'a>,
    importer: &str,
    name: &str,
    subpath: &str,
) -> Resolution<'a> {
    let wanted = version_wanted(resolver, importer, name);
    let is_meant = |member: &Project<'_>| match &wanted {
        None => !paths::is_test(member.entry.path()) && member.format == Format::PackageJson,
        Some(Source::Local(_)) => member.format == Format::PackageJson,
        Some(Source::Registry(range)) => {
            range == "*"
                || member.manifest.version.as_deref() == Some(range.trim_start_matches(['^', '~']))
        }
        Some(_) => false,
    };
    let mut members = resolver.projects_named(Ecosystem::Npm, name);
    members.retain(is_meant);
    let member = match &members[..] {
        [] => return Resolution::Package(name.into()),
        [member] => member,
        _ => return Resolution::Unknown,
    };
    let mut targets =
        expand(&member.manifest.aliases, &format!(".{subpath}")).map(|it| it.1).unwrap_or_default();
    if member.manifest.is_loose {
        targets.push(format!(".{subpath}"));
    }
    match in_project(resolver, member, &targets) {
        // A bundler or a release may lay the package out differently.
        Resolution::Missing if member.manifest.is_loose || targets.is_empty() => Resolution::Unseen,
        found => found,
    }
}

/// The files behind the `targets` of a package.json. One that is built stands for its source.
fn in_project<'a>(
    resolver: &Resolver<'a>,
    project: &Project<'a>,
    targets: &[String],
) -> Resolution<'a> {
    let places: Vec<_> = targets.iter().filter_map(|target| project.path(target)).collect();
    let sources = targets.iter().filter_map(|target| {
        let (folder, rest) = target.trim_start_matches("./").split_once('/')?;
        project
            .path(&format!("src/{}", rest.replace(".d.", ".")))
            .filter(|_| folder == "lib" || BUILT.contains(&folder))
    });
    let mut found: Vec<_> =
        places.iter().cloned().chain(sources).flat_map(|place| files(resolver, &place)).collect();
    found.dedup();
    if !found.is_empty() {
        return Resolution::Files(found);
    }
    let is_source = |target: &String| {
        target.starts_with("./src/") || target.ends_with(".ts") && !target.contains(".d.")
    };
    let is_missing = targets.iter().all(is_source)
        && places.iter().all(|it| locate(resolver, it) == Resolution::Missing);
    if is_missing { Resolution::Missing } else { Resolution::Unseen }
}

fn locate<'a>(resolver: &Resolver<'a>, place: &str) -> Resolution<'a> {
    existing(resolver, place).unwrap_or_else(|| absence(resolver, place))
}

fn existing<'a>(resolver: &Resolver<'a>, place: &str) -> Option<Resolution<'a>> {
    let found = files(resolver, place);
    if !found.is_empty() {
        return Some(Resolution::Files(found));
    }
    // `a.vue`, `a.ios.js` and the like are found by settings that are not read here.
    let stem = without_ending(place);
    let variants = [format!("{stem}."), format!("{stem}/index."), format!("{stem}/package.json")];
    let is_variant = |entry: &Entry| {
        let is_companion = stdlib::has(ASSETS, paths::extension(entry.path()))
            && !entry.path().ends_with(".mdx")
            && !entry.path().ends_with(".node");
        let is_platform =
            [".ios.", ".android.", ".native.", ".web."].iter().any(|it| entry.path().contains(it));
        is_platform
            || !is_companion
                && Ecosystem::of_source(entry.path()).is_none()
                && !entry.path().ends_with(".snap")
    };
    let has_variant = variants
        .iter()
        .any(|it| resolver.starting_with(it.trim_start_matches('/')).iter().any(is_variant));
    has_variant.then_some(Resolution::Unknown)
}

fn without_ending(place: &str) -> &str {
    [".js", ".jsx", ".mjs", ".cjs"]
        .iter()
        .find_map(|ending| place.strip_suffix(ending))
        .unwrap_or(place)
}

/// The files that `place` can mean. TypeScript imports a source by the name that it is built to.
fn files<'a>(resolver: &Resolver<'a>, place: &str) -> Vec<&'a Entry> {
    let with_endings = |stem: &str| {
        let near = resolver.starting_with(&format!("{stem}."));
        let find = |ending: &&str| {
            near.iter().find(|it| it.path()[stem.len()..] == **ending && it.mode.is_file())
        };
        ENDINGS.iter().filter_map(find).collect::<Vec<_>>()
    };
    let mut found: Vec<_> = resolver.file(place).into_iter().collect();
    found.extend(with_endings(without_ending(place)).into_iter().filter(|it| it.path() != place));
    if found.iter().any(|it| !it.path().ends_with(".json")) {
        found.retain(|it| !it.path().ends_with(".json"));
    }
    found.extend(with_endings(format!("{place}/index").trim_start_matches('/')));
    found
}

fn absence<'a>(resolver: &Resolver<'a>, place: &str) -> Resolution<'a> {
    if resolver.is_hidden(without_ending(place), &["", ".ts", ".js", ".tsx", ".json", "/index.js"])
    {
        return Resolution::Unknown;
    }
    // What lies in a folder that has other files was not left for a build to make.
    let is_absent = |folder: &&str| resolver.index.snapshot().below(folder).is_empty();
    let mut absent =
        std::iter::once(place).chain(paths::folders(place)).take_while(is_absent).map(paths::name);
    let is_built = absent.any(|name| {
        BUILT.contains(&name) || name.starts_with(['.', '$']) || name.contains("generated")
    }) || paths::is_generated(&format!("{}.ts", without_ending(place)))
        || ["aws-exports", "amplify_outputs.json", "next-env.d.ts"].contains(&paths::name(place));
    if is_built || stdlib::has(ASSETS, paths::extension(place)) {
        Resolution::Unseen
    } else {
        Resolution::Missing
    }
}

pub(super) fn presence<'a>(resolver: &Resolver<'a>, files: &[&'a Entry], name: &str) -> Presence {
    let key = (files.iter().map(|file| file.path()).collect(), name.to_owned());
    resolver.script.names.get(key, || search(resolver, files, name, &mut FxHashSet::default()))
}

fn search<'a>(
    resolver: &Resolver<'a>,
    files: &[&'a Entry],
    name: &str,
    seen: &mut FxHashSet<&'a str>,
) -> Presence {
    Presence::best(files.iter().map(|file| {
        if Ecosystem::of_source(file.path()).is_none() {
            return Presence::Unknown;
        }
        if !seen.insert(file.path()) {
            return Presence::Missing(1);
        }
        let exports = resolver.exports(file);
        let definitions = exports.get(name);
        if definitions.iter().any(|it| it.is_exported) {
            return Presence::Present;
        }
        if exports.is_dynamic {
            return Presence::Unknown;
        }
        let stars = resolver.stars(file);
        let stars = stars.iter().filter(|_| name != "default").map(|star| match star {
            Resolution::Files(sources) => search(resolver, sources, name, seen),
            _ => Presence::Unknown,
        });
        Presence::best(stars.chain(definitions.first().map(|_| Presence::Private)))
    }))
}
