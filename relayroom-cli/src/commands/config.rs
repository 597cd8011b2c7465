use crate::failure::Outcome;
use crate::{Context, output};
use relayroom_core::settings::Setting;

#[derive(clap::Subcommand)]
pub(crate) enum Config {
    /// List the settings
    List,
    /// Change a setting (owner)
    #[command(after_help = "Example:\n  relayroom config set messages-per-minute 60")]
    Set { name: Setting, value: u32 },
}

impl Config {
    pub(super) fn run(self, context: &Context) -> Outcome {
        match self {
            Self::List => {
                let settings = context.project()?.settings().wait()?;
                let rows = settings.iter().map(|it| {
                    [
                        it.name.to_string(),
                        it.value.to_string(),
                        it.default.to_string(),
                        it.about.into(),
                    ]
                });
                context.print(&serde_json::json!({ "settings": settings }), |_| {
                    output::table(["NAME", "VALUE", "DEFAULT", "MEANING"], rows, "")
                })
            }
            Self::Set { name, value } => context
                .print(&context.member()?.set(name, value).wait()?, |_| {
                    format!("{name} is {value}.")
                }),
        }
    }
}
