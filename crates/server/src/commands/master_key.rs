//! Rotating the master key.

use auth_domain::crypto::keyring::MasterKey;
use auth_service::operator;
use clap::Subcommand;
use serde_json::json;

use super::output::Output;
use crate::data_dir;
use crate::failure::{Failure, Outcome};
use crate::settings::{self, Settings};
use crate::storage::Storage;

const ABOUT_BACKUPS: &str = "Backups from before now still need the old key.";

#[derive(Subcommand)]
pub(super) enum MasterKeyCommand {
    /// Wrap the data keys under a new master key; running nodes go on undisturbed
    Rotate {
        /// 32 bytes in base64. Generated if the present key is the data directory's
        #[arg(long, env = "AUTH_NEW_MASTER_KEY", value_name = "KEY", hide_env_values = true)]
        new_master_key: Option<String>,
        /// A file that holds the new key
        #[arg(long, env = "AUTH_NEW_MASTER_KEY_FILE", value_name = "FILE")]
        new_master_key_file: Option<String>,
    },
}

pub(super) async fn run(command: MasterKeyCommand, settings: &Settings, output: Output) -> Outcome {
    const NEW_KEY: &str = "AUTH_NEW_MASTER_KEY";
    let MasterKeyCommand::Rotate { new_master_key, new_master_key_file } = command;
    let given = settings::secret(NEW_KEY, &new_master_key, &new_master_key_file)?;
    let given =
        given.as_deref().map(MasterKey::parse).transpose().map_err(|problem| Failure::setting(NEW_KEY, problem))?;
    let storage = Storage::open_existing(settings).await?;
    let key_is_in_directory = settings.master_key()?.is_none();

    let Some(directory) = storage.directory.as_ref().filter(|_| key_is_in_directory) else {
        // A generated key that was only printed could be lost with the terminal, and the data with it.
        let new = given.ok_or_else(|| {
            Failure::setting(NEW_KEY, "is required. Make it with `openssl rand -base64 32`, and store it first")
        })?;
        // A rerun after a lost answer finds the work done.
        if operator::check_database(&storage.db, &new).await.is_err() {
            operator::rotate_master_key(&*storage.app(settings).await?, &storage.master_key, &new).await?;
        }
        let in_words = format!(
            "The master key is rotated. Set AUTH_MASTER_KEY to the new key on every node before it next starts. {ABOUT_BACKUPS}"
        );
        return output.report(&json!({ "rotated": true }), &in_words);
    };

    let _turn = directory.lock_keys()?;
    let app = storage.app(settings).await?;
    let new = given.unwrap_or_else(MasterKey::generate);
    let (file, next) = (directory.key_file(), directory.next_key_file());
    let old = file.with_added_extension(format!("until-{}", app.now().0));
    data_dir::write_key(&old, &storage.master_key).map_err(Failure::file(&old))?;
    data_dir::write_key(&next, &new).map_err(Failure::file(&next))?;
    operator::rotate_master_key(&app, &storage.master_key, &new).await?;
    data_dir::put_in_place(&next, &file).map_err(Failure::file(&file))?;
    let in_words = format!(
        "The master key is rotated; keep a copy of {}. {ABOUT_BACKUPS} It is in {}: move it to where you keep keys.",
        file.display(),
        old.display()
    );
    output.report(&json!({ "rotated": true, "master_key": file, "old_master_key": old }), &in_words)
}
