//! `users import` and `users export`.

use std::fs::File;
use std::io::{self, BufReader, BufWriter};
use std::path::{Path, PathBuf};

use auth_domain::id::EnvironmentId;
use auth_domain::input::Input;
use auth_domain::time::Timestamp;
use auth_domain::{Error, Result, TextEnum};
use auth_service::App;
use auth_service::management::user_import::{ImportCounts, ImportedUser, RowStatus};
use auth_service::user_files::import::{BATCH_ROWS, Importer};
use auth_service::user_files::{self, Decoded, Encoding, Format, Leftovers, export};
use clap::Subcommand;
use indicatif::ProgressBar;
use serde_json::json;
use tokio::sync::mpsc;

use super::admin::id;
use super::output::{Output, progress, progress_bar};
use crate::data_dir;
use crate::failure::{Failure, Outcome};
use crate::settings::Settings;
use crate::storage::Storage;

/// The JSON result lists this many; standard error has them all.
const MAX_LISTED_PROBLEMS: usize = 1000;

/// Three batches are in memory at once, and sign-ins wait while one is written.
const MAX_BATCH_BYTES: usize = 4 * 1024 * 1024;

#[derive(Default)]
struct Batch {
    /// Each row's line, and whether it lacks the old id that the file has a column for.
    origins: Vec<(u64, bool)>,
    rows: Vec<Result<ImportedUser>>,
    bytes: usize,
}

#[derive(Subcommand)]
pub(super) enum UsersCommand {
    /// Add the users in a CSV, JSON Lines or JSON file; those already there are left as they are
    Import {
        #[arg(long, value_parser = id::<EnvironmentId>, value_name = "ID")]
        environment: EnvironmentId,
        file: PathBuf,
        /// The file's encoding, such as shift_jis
        #[arg(long, value_parser = Encoding::parse, default_value = "utf-8")]
        encoding: Encoding,
        /// Report what would happen, and change nothing
        #[arg(long)]
        dry_run: bool,
    },
    /// Write all users in a form that import reads back
    Export {
        #[arg(long, value_parser = id::<EnvironmentId>, value_name = "ID")]
        environment: EnvironmentId,
        /// The file to write [default: standard output]
        file: Option<PathBuf>,
        /// The same as FILE
        #[arg(long, short, value_name = "FILE", conflicts_with = "file")]
        output: Option<PathBuf>,
        /// csv, jsonl or json [default: by the file's name, or csv]
        #[arg(long, value_parser = |text: &str| Format::parse(text).ok_or("must be csv, jsonl or json"))]
        format: Option<Format>,
    },
}

pub(super) async fn run(command: UsersCommand, settings: &Settings, output: Output) -> Outcome {
    let storage = Storage::open_existing(settings).await?;
    let app = storage.app(settings).await?;
    match command {
        UsersCommand::Import { environment, file, encoding, dry_run } => {
            import(Importer::new(&app, environment, dry_run).await?, file, encoding, app.now(), dry_run, output).await
        }
        UsersCommand::Export { environment, file, output: named, format } => {
            export_to(&app, environment, file.or(named), format, output).await
        }
    }
}

fn read_batches(
    path: &Path,
    encoding: Encoding,
    now: Timestamp,
    bar: &ProgressBar,
    batches: &mpsc::Sender<Batch>,
) -> Outcome<Leftovers> {
    let open = || File::open(path).map_err(Failure::file(path));
    let metadata = open()?.metadata()?;
    if !metadata.is_file() {
        return Err(Failure(format!("{} is not a regular file, and is read twice", path.display())));
    }
    // With the wrong encoding, not even the rows before the first bad byte are imported.
    io::copy(&mut Decoded::new(BufReader::new(open()?), encoding), &mut io::sink()).map_err(Failure::file(path))?;

    bar.set_length(metadata.len());
    let mut batch = Batch::default();
    let send = |batch: &mut Batch| batches.blocking_send(std::mem::take(batch)).map_err(Error::internal);
    let leftovers = user_files::read_rows(
        Decoded::new(BufReader::new(bar.wrap_read(open()?)), encoding),
        Format::of_path(path),
        now,
        &mut |row| {
            let user = row.user.and_then(|user| Ok(ImportedUser::read(&user)?));
            batch.bytes += user.as_ref().map_or(0, ImportedUser::variable_bytes);
            batch.origins.push((row.line, row.lacks_subject));
            batch.rows.push(user);
            if batch.rows.len() == BATCH_ROWS || batch.bytes >= MAX_BATCH_BYTES { send(&mut batch) } else { Ok(()) }
        },
    );
    let leftovers = leftovers.map_err(|error| Failure(format!("{}: {error}", path.display())))?;
    send(&mut batch)?;
    Ok(leftovers)
}

/// A file's own text must not steer the terminal.
fn printable(text: &str) -> String {
    text.chars().map(|c| if c.is_control() { '?' } else { c }).collect()
}

async fn import(
    mut importer: Importer<'_>,
    path: PathBuf,
    encoding: Encoding,
    now: Timestamp,
    dry_run: bool,
    output: Output,
) -> Outcome {
    let bar = progress_bar("Importing");
    let (sender, mut batches) = mpsc::channel(1);
    let reader = tokio::task::spawn_blocking({
        let bar = bar.clone();
        move || read_batches(&path, encoding, now, &bar, &sender)
    });

    let (mut counts, mut problems) = (ImportCounts::default(), Vec::new());
    let stopped = |cause: &dyn std::fmt::Display, counts: &ImportCounts| match counts.created {
        created if created == 0 || dry_run => Failure(printable(&cause.to_string())),
        created => Failure(format!(
            "{}\n{created} users were imported before that. It is safe to run the import again.",
            printable(&cause.to_string())
        )),
    };
    while let Some(Batch { origins, rows, .. }) = batches.recv().await {
        let results = importer.import(rows).await.map_err(|error| stopped(&error, &counts))?;
        for ((line, lacks_subject), result) in origins.into_iter().zip(&results) {
            counts.add(result);
            let new_subject = (lacks_subject && result.status == RowStatus::Created)
                .then(|| "it has no id, so the user gets a new subject".to_owned());
            if let Some(problem) = result.problem().or(new_subject) {
                bar.suspend(|| eprintln!("line {line}: {}", printable(&problem)));
                problems.extend(
                    (problems.len() < MAX_LISTED_PROBLEMS)
                        .then(|| json!({ "line": line, "status": result.status, "detail": problem })),
                );
            }
        }
    }
    let Leftovers { unused_columns, lines_above_header } =
        reader.await?.map_err(|failure| stopped(&failure, &counts))?;
    bar.finish_and_clear();

    let ImportCounts { created, existing, failed } = counts;
    let mut lines = vec![format!("{created} created, {existing} already there, {failed} failed.")];
    lines.extend(dry_run.then(|| "This was a dry run: nothing was changed.".to_owned()));
    lines.extend(
        (lines_above_header > 0)
            .then(|| format!("The header is on line {}; what is above it was skipped.", lines_above_header + 1)),
    );
    lines.extend(
        (!unused_columns.is_empty())
            .then(|| printable(&format!("Unused columns: {}", Vec::from_iter(unused_columns.clone()).join(", ")))),
    );
    let result = json!({
        "dry_run": dry_run, "created": created, "existing": existing, "failed": failed,
        "unused_columns": unused_columns, "lines_above_header": lines_above_header, "problems": problems,
    });
    output.report(&result, &lines.join("\n"))?;
    if failed == 0 { Ok(()) } else { Err(Failure("some rows failed. Mend them, and run the import again".to_owned())) }
}

async fn export_to(
    app: &App,
    environment: EnvironmentId,
    file: Option<PathBuf>,
    format: Option<Format>,
    output: Output,
) -> Outcome {
    let format = format.or(file.as_deref().and_then(Format::of_path)).unwrap_or(if output.json && file.is_none() {
        Format::Json
    } else {
        Format::Csv
    });
    let progress = &mut progress("Exporting");
    let Some(file) = file else {
        export::export(app, environment, format, &mut BufWriter::new(io::stdout().lock()), progress).await?;
        return Ok(());
    };
    if file.exists() && !file.is_file() {
        return Err(Failure(format!(
            "{} is not a regular file; without a name, the users go to standard output",
            file.display()
        )));
    }
    let draft = data_dir::Draft::beside(&file)?;
    let count =
        export::export(app, environment, format, &mut BufWriter::new(data_dir::private_file(&draft.0)?), progress)
            .await?;
    data_dir::put_in_place(&draft.0, &file).map_err(Failure::file(&file))?;
    output.report(
        &json!({ "file": file, "users": count }),
        &format!(
            "Wrote {count} users to {}. Passkeys, linked accounts and sessions stay with this Environment.",
            file.display()
        ),
    )
}
