//! Commands on Workspaces, API keys and Environments. They work beside a running server.

use auth_domain::email::Email;
use auth_domain::id::{EnvironmentId, Id, WorkspaceId};
use auth_domain::input::{Input, Name};
use auth_domain::json::Json;
use auth_domain::rate_limit::Overrides;
use auth_service::operator;
use clap::Subcommand;
use serde_json::json;

use super::output::Output;
use crate::failure::Outcome;
use crate::settings::Settings;
use crate::storage::Storage;

fn name(text: &str) -> Result<String, &'static str> {
    Name::read(&Json::String(text.to_owned())).map_err(|_| "must be one line of 1 to 200 characters")
}

pub(super) fn id<I: Id>(text: &str) -> Result<I, String> {
    I::parse(text.trim()).ok_or_else(|| format!("must be an id that starts with {}", I::PREFIX))
}

#[derive(Subcommand)]
pub(super) enum WorkspaceCommand {
    /// Make a Workspace with one Environment and an API key
    Create {
        #[arg(long, value_parser = name)]
        name: String,
        /// The address of its first owner in the console
        #[arg(long, value_parser = Email::parse, value_name = "EMAIL")]
        owner: Option<Email>,
    },
    /// List the Workspaces
    List,
}

pub(super) async fn workspace(command: WorkspaceCommand, settings: &Settings, output: Output) -> Outcome {
    match command {
        WorkspaceCommand::Create { name, owner } => {
            let storage = Storage::open(settings).await?;
            let made = operator::create_workspace(&*storage.app(settings).await?, &name, owner).await?;
            let in_words = format!(
                "Workspace:   {}\nEnvironment: {}\nIssuer:      {}\nAPI key:     {}\n\nThe API key is shown only now.",
                made.workspace_id, made.environment_id, made.issuer, made.api_key
            );
            output.report(&made, &in_words)
        }
        WorkspaceCommand::List => {
            let storage = Storage::open_existing(settings).await?;
            let workspaces = operator::list_workspaces(&*storage.app(settings).await?).await?;
            let lines: Vec<String> =
                workspaces.iter().map(|workspace| format!("{}  {}", workspace.id, workspace.name)).collect();
            output.report(&json!({ "data": workspaces }), &lines.join("\n"))
        }
    }
}

#[derive(Subcommand)]
pub(super) enum ApiKeyCommand {
    /// Make a key with all scopes, for a Workspace that has lost its own
    Create {
        #[arg(long, value_parser = id::<WorkspaceId>, value_name = "ID")]
        workspace: WorkspaceId,
        #[arg(long, value_parser = name, default_value = "Issued by the operator")]
        name: String,
    },
}

pub(super) async fn api_key(
    ApiKeyCommand::Create { workspace, name }: ApiKeyCommand,
    settings: &Settings,
    output: Output,
) -> Outcome {
    let storage = Storage::open_existing(settings).await?;
    let key = operator::create_api_key(&*storage.app(settings).await?, workspace, &name).await?;
    output.report(
        &json!({ "id": key.object.id, "api_key": key.secret }),
        &format!("API key: {}\n\nIt is shown only now.", key.secret),
    )
}

#[derive(Subcommand)]
pub(super) enum EnvironmentCommand {
    /// Replace the limits that stand in for AUTH_RATE_LIMITS in one Environment
    SetLimits {
        #[arg(long, value_parser = id::<EnvironmentId>, value_name = "ID")]
        environment: EnvironmentId,
        /// As in otp_start_ip=1000/600,token_user=300/60; "" goes back to the server's
        #[arg(value_parser = Overrides::parse)]
        limits: Overrides,
    },
}

pub(super) async fn environment(command: EnvironmentCommand, settings: &Settings, output: Output) -> Outcome {
    let EnvironmentCommand::SetLimits { environment, limits } = command;
    let storage = Storage::open_existing(settings).await?;
    operator::set_environment_limits(&*storage.app(settings).await?, environment, limits.clone()).await?;
    output.report(
        &json!({ "environment_id": environment, "limits": limits }),
        "The limits are set. Every node applies them within a second.",
    )
}
