//! Backing up, restoring, and moving from SQLite to PostgreSQL.

use std::fs;
use std::path::Path;

use auth_domain::time::Clock;
use auth_service::{OpenError, operator};
use auth_store::{Db, copy};
use serde_json::json;

use super::output::{Output, progress};
use crate::data_dir::{self, Access, DataDir, Draft, SIDE_FILES, with_suffix};
use crate::failure::{Failure, Outcome};
use crate::settings::Settings;
use crate::storage::{self, Storage};

fn check_on_sqlite(settings: &Settings) -> Outcome {
    let problem = "is set, and this command is for SQLite. For PostgreSQL use pg_dump and pg_restore, and keep the master key too";
    settings.database_url()?.map_or(Ok(()), |_| Err(Failure::setting("AUTH_DATABASE_URL", problem)))
}

/// Where the master key comes from, in words.
fn key_source(settings: &Settings, storage: &Storage) -> Outcome<String> {
    let file = storage.directory.as_ref().map(|directory| directory.key_file().display().to_string());
    Ok(if settings.master_key()?.is_some() { None } else { file }.unwrap_or_else(|| "AUTH_MASTER_KEY".to_owned()))
}

pub(super) async fn backup(file: &Path, settings: &Settings, output: Output) -> Outcome {
    check_on_sqlite(settings)?;
    if file.exists() {
        return Err(Failure(format!("{} exists; a backup replaces nothing", file.display())));
    }
    let storage = Storage::open_existing(settings).await?;
    operator::check_database(&storage.db, &storage.master_key).await.map_err(|error| storage.explain(error))?;
    let draft = Draft::beside(file)?;
    storage.db.snapshot(&draft.0, &mut progress("Backing up"))?;
    data_dir::put_in_place(&draft.0, file).map_err(Failure::file(file))?;

    let (bytes, key) = (fs::metadata(file)?.len(), key_source(settings, &storage)?);
    let advice = format!(
        "The backup cannot be restored without the master key, which is not in it. Keep a copy of {key} somewhere safe, apart from the backups."
    );
    output.report(
        &json!({ "file": file, "bytes": bytes, "master_key": key, "advice": advice }),
        &format!("Wrote {} ({bytes} bytes).\n{advice}", file.display()),
    )
}

pub(super) async fn restore(file: &Path, force: bool, settings: &Settings, output: Output) -> Outcome {
    check_on_sqlite(settings)?;
    let mut source = fs::File::open(file).map_err(Failure::file(file))?;
    let directory = DataDir::open(settings.data_dir(), Access::Alone)?;
    let target = directory.database();
    if target.exists() && !force {
        return Err(Failure(format!(
            "{} exists. Add --force to replace it; it is then kept under another name",
            target.display()
        )));
    }
    let master_key =
        settings.master_key()?.map_or_else(|| data_dir::read_key(&directory.key_file()), |key| Ok(Some(key)))?;
    let missing = || {
        Failure::setting(
            "AUTH_MASTER_KEY",
            format!("is needed: set it, or put the backup's key in {}", directory.key_file().display()),
        )
    };
    let master_key = master_key.ok_or_else(missing)?;

    // Opening a SQLite file writes to it, so the backup itself is only read.
    let (working_copy, restored) = (Draft::beside(&target)?, Draft::beside(&target)?);
    std::io::copy(&mut source, &mut data_dir::private_file(&working_copy.0)?).map_err(Failure::file(file))?;
    let unusable = |error: auth_domain::Error| {
        Failure(format!("{} is not a backup that this release can restore: {error}", file.display()))
    };
    let db = Db::sqlite(&working_copy.0).map_err(unusable)?;
    operator::check_database(&db, &master_key).await.map_err(|error| match error {
        OpenError::WrongMasterKey => {
            Failure::setting("AUTH_MASTER_KEY", "is not the key that was in use when the backup was taken")
        }
        OpenError::Storage(error) => unusable(error),
    })?;
    db.snapshot(&restored.0, &mut progress("Restoring")).map_err(unusable)?;

    let kept = target.exists().then(|| target.with_extension(format!("replaced-{}.db", Clock::default().now().0)));
    let set_aside = kept.clone().unwrap_or_else(|| target.with_extension("orphaned.db"));
    // A log left beside the restored file would be replayed into it.
    for suffix in [""].into_iter().chain(SIDE_FILES).filter(|suffix| with_suffix(&target, suffix).exists()) {
        fs::rename(with_suffix(&target, suffix), with_suffix(&set_aside, suffix)).map_err(Failure::file(&target))?;
    }
    data_dir::put_in_place(&restored.0, &target).map_err(Failure::file(&target))?;
    let note = kept
        .as_ref()
        .map_or_else(String::new, |kept| format!(" The database that was there is now {}.", kept.display()));
    output.report(&json!({ "database": target, "replaced": kept }), &format!("Restored {}.{note}", target.display()))
}

pub(super) async fn copy_to_postgres(settings: &Settings, output: Output) -> Outcome {
    let url = settings
        .database_url()?
        .ok_or_else(|| Failure::setting("AUTH_DATABASE_URL", "is required: the empty database to copy into"))?;
    let target = storage::postgres(settings, &url)?;
    storage::check_sqlite_exists(settings)?;
    let source = Storage::sqlite(settings, Access::Alone).await?;
    operator::check_database(&source.db, &source.master_key).await.map_err(|error| source.explain(error))?;
    let rows = copy::copy_all(&source.db, &target, &mut progress("Copying")).await?;
    let key = key_source(settings, &source)?;
    let in_words =
        format!("Copied {rows} rows. Start each node with this AUTH_DATABASE_URL, and with the master key from {key}.");
    output.report(&json!({ "rows": rows, "master_key": key }), &in_words)
}
