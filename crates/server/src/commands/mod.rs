//! The command line.

mod admin;
mod backup;
mod doctor;
mod master_key;
mod output;
mod serve;
mod users;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};
use output::Output;

use crate::failure::Outcome;
use crate::logging;
use crate::settings::Settings;

/// A self-hosted, passwordless, multi-tenant authentication server.
#[derive(Parser)]
#[command(name = "auth-platform", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// Print the result as JSON
    #[arg(long, global = true)]
    json: bool,
    #[command(flatten)]
    settings: Settings,
}

#[derive(Subcommand)]
enum Command {
    /// Try it on this machine: with a demo app and an inbox, and no settings
    Dev,
    /// Migrate the database and serve
    Serve,
    /// Make and list Workspaces
    #[command(subcommand)]
    Workspace(admin::WorkspaceCommand),
    /// Give a Workspace a new API key
    #[command(subcommand)]
    ApiKey(admin::ApiKeyCommand),
    /// Change what only the operator may change in an Environment
    #[command(subcommand)]
    Environment(admin::EnvironmentCommand),
    /// Import and export users
    #[command(subcommand)]
    Users(users::UsersCommand),
    /// Write a consistent copy of the SQLite database, beside a running server
    Backup {
        /// The file to make
        file: PathBuf,
    },
    /// Put a backup in the data directory, with the server stopped
    Restore {
        file: PathBuf,
        /// Replace the database that is there; it is kept under another name
        #[arg(long)]
        force: bool,
    },
    /// Copy the SQLite database into the empty one at --database-url, with the server stopped
    CopyToPostgres,
    /// Rotate the master key
    #[command(subcommand)]
    MasterKey(master_key::MasterKeyCommand),
    /// Check the database, the mail server, the public URL and the proxy settings
    Doctor,
    /// Print a shell's completion script
    Completions { shell: clap_complete::Shell },
}

pub fn main() -> ExitCode {
    let outcome = start(Cli::parse());
    logging::flush();
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(failure) => {
            eprintln!("error: {failure}");
            ExitCode::FAILURE
        }
    }
}

fn start(cli: Cli) -> Outcome {
    logging::start(cli.settings.log_level()?);
    // On one core, a scheduler that steals work would only add hand-overs.
    let mut runtime = match std::thread::available_parallelism().map(usize::from) {
        Ok(1) => tokio::runtime::Builder::new_current_thread(),
        _ => tokio::runtime::Builder::new_multi_thread(),
    };
    let runtime = runtime.enable_all().build()?;
    let outcome = runtime.block_on(run(cli));
    runtime.shutdown_background();
    outcome
}

async fn run(Cli { command, json, settings }: Cli) -> Outcome {
    let output = Output { json };
    serve::survive_file_size_limit()?;
    match command {
        Command::Dev => serve::dev(settings).await,
        Command::Serve => serve::production(&settings).await,
        Command::Workspace(command) => admin::workspace(command, &settings, output).await,
        Command::ApiKey(command) => admin::api_key(command, &settings, output).await,
        Command::Environment(command) => admin::environment(command, &settings, output).await,
        Command::Users(command) => users::run(command, &settings, output).await,
        Command::Backup { file } => backup::backup(&file, &settings, output).await,
        Command::Restore { file, force } => backup::restore(&file, force, &settings, output).await,
        Command::CopyToPostgres => backup::copy_to_postgres(&settings, output).await,
        Command::MasterKey(command) => master_key::run(command, &settings, output).await,
        Command::Doctor => doctor::run(&settings, output).await,
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "auth-platform", &mut script);
            output::print(&String::from_utf8(script)?)
        }
    }
}
