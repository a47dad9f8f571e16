//! Writing an Environment's users in a form that the import reads back whole.

use std::io::{self, Write};

use auth_domain::entity::user::User;
use auth_domain::id::{EnvironmentId, Id};
use auth_domain::{Error, Result};
use auth_store::{Page, users};

use super::{Format, cells, import};
use crate::App;

const PAGE_ROWS: usize = 1000;

/// Without it, Excel reads UTF-8 as the system's legacy encoding.
const BYTE_ORDER_MARK: &str = "\u{feff}";
const CSV_HEADER: &str =
    "id,email,email_verified,name,subject,roles,metadata,disabled,created_at,updated_at,last_sign_in_at\r\n";

pub(super) fn write_csv(users: &[User], out: &mut dyn Write) -> io::Result<()> {
    let mut rows = csv::WriterBuilder::new()
        .terminator(csv::Terminator::CRLF)
        .quote_style(csv::QuoteStyle::Always)
        .from_writer(out);
    for user in users {
        let values = [
            &user.id.to_string(),
            user.email.as_str(),
            &user.email_verified.to_string(),
            user.name.as_deref().unwrap_or_default(),
            &user.subject,
            &serde_json::to_string(&user.roles)?,
            user.metadata.as_str(),
            &user.disabled.to_string(),
            &user.created_at.to_string(),
            &user.updated_at.to_string(),
            &user.last_sign_in_at.map(|time| time.to_string()).unwrap_or_default(),
        ];
        rows.write_record(values.map(cells::escape).iter().map(|cell| cell.as_bytes()))?;
    }
    rows.flush()
}

fn write_page(format: Format, users: &[User], written: u64, out: &mut dyn Write) -> io::Result<()> {
    if format == Format::Csv {
        return write_csv(users, out);
    }
    for (index, user) in (written..).zip(users) {
        if format == Format::Json {
            out.write_all(if index == 0 { b"\n" } else { b",\n" })?;
        }
        serde_json::to_writer(&mut *out, user)?;
        if format == Format::JsonLines {
            out.write_all(b"\n")?;
        }
    }
    Ok(())
}

pub(super) fn frame(format: Format) -> (String, &'static str) {
    match format {
        Format::Csv => (format!("{BYTE_ORDER_MARK}{CSV_HEADER}"), ""),
        Format::Json => ("[".to_owned(), "\n]\n"),
        Format::JsonLines => (String::new(), ""),
    }
}

/// Returns how many users it wrote. `progress` is told the users written and the users in all.
pub async fn export(
    app: &App,
    environment: EnvironmentId,
    format: Format,
    out: &mut dyn Write,
    progress: &mut dyn FnMut(u64, u64),
) -> Result<u64> {
    import::live_tenant(app, environment).await?;
    let total = users::count(&mut app.db.read(), environment).await?;
    let (opening, closing) = frame(format);
    out.write_all(opening.as_bytes()).map_err(Error::internal)?;
    let (mut page, mut written) = (Page::first(PAGE_ROWS), 0);
    loop {
        let users = users::list(&mut app.db.read(), environment, page).await?.users;
        let Some(last) = users.last() else { break };
        page.after = Some(*last.id.as_bytes());
        write_page(format, &users, written, out).map_err(Error::internal)?;
        written += users.len() as u64;
        progress(written, total);
    }
    out.write_all(closing.as_bytes()).and_then(|()| out.flush()).map_err(Error::internal)?;
    Ok(written)
}
