use pawl_core::Result;
use pawl_ops::config::{self, Entry, Target};

use crate::Exit;
use crate::ui::{DIM, Ui};

/// Read or change `.pawl/config.toml`, or your own settings
#[derive(clap::Args)]
pub(crate) struct Args {
    /// Your settings, and not the repository's configuration
    #[arg(long, global = true)]
    user: bool,
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Print the value of a key, such as `gates.privacy`
    Get { key: String },
    /// Set a key, and keep the file's comments
    Set {
        key: String,
        /// TOML, or else a string
        #[arg(allow_hyphen_values = true)]
        value: String,
    },
    /// Print every key that has a value
    List,
    /// Let agents run this repository's code where there is no sandbox
    Trust {
        /// The person who decided, where there is no terminal to ask at
        #[arg(long, value_name = "NAME")]
        approved_by: Option<String>,
    },
}

pub(crate) fn run(args: Args, ui: &Ui) -> Result<Exit> {
    let (workspace, target) =
        (ui.workspace()?, if args.user { Target::User } else { Target::Repository });
    let entries = match args.action {
        Action::Get { key } => {
            let entry = config::get(&workspace, target, &key)?;
            let text = entry.value.as_str().map_or(entry.value.to_string(), str::to_owned);
            return ui.show(&entry, |f| writeln!(f, "{text}")).map(|()| Exit::Done);
        }
        Action::Set { key, value } => vec![config::set(&workspace, target, &key, &value)?],
        Action::List => config::list(&workspace, target)?,
        Action::Trust { approved_by } => {
            ui.approval(
                &workspace,
                approved_by.as_deref(),
                "let agents run this repository's code with no sandbox",
            )?;
            vec![config::trust(&workspace)?]
        }
    };
    ui.show(&serde_json::json!({ "entries": entries }), |f| {
        entries.iter().try_for_each(|Entry { key, value, is_default }| {
            writeln!(
                f,
                "{key} = {value}{DIM}{}{DIM:#}",
                if *is_default { "  # default" } else { "" }
            )
        })
    })?;
    Ok(Exit::Done)
}
