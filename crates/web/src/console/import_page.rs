//! Importing a file of users that is pasted or picked in the browser.

use auth_domain::json::Json;
use auth_domain::{Error, Result};
use auth_service::management::user_import::{ImportUsers, MAX_ROWS};
use auth_service::management::write::check_may_write;
use auth_service::user_files::{self, Leftovers, Row};

use super::action_page::{Refusal, send};
use super::desk::{Desk, text};
use super::forms::{Field, FormView, Kind, Values};
use super::messages::Message;
use super::resource::write;
use super::screen::{Block, Cell, Link, Screen, Table};
use crate::respond::Response;

pub(super) const PATH: &str = "/workspaces/{workspace_id}/environments/{environment_id}/users/import";
const FIELDS: &[Field] = &[Field("users", Kind::File)];

fn screen(desk: &Desk<'_>, block: impl FnOnce(String) -> Vec<Block>) -> Screen {
    let users = desk.href(PATH.trim_end_matches("/import"), "");
    Screen {
        back: Some(Link::new(desk.page.t("users-list"), users.clone())),
        ..Screen::new(desk.page.t("users-import"), block(users))
    }
}

async fn show_form(desk: &Desk<'_>, refusal: Option<&Refusal>) -> Result<Response> {
    check_may_write(&desk.caller)?;
    desk.target().await?;
    let form = FormView::new(desk, "users", FIELDS, &Values::typed(FIELDS, &desk.form), None, refusal);
    let screen =
        screen(desk, |cancel| vec![Block::Form(FormView { submit: desk.page.t("users-import"), cancel, ..form })]);
    desk.respond(
        refusal.map_or(200, |refusal| refusal.status),
        &Screen { lead: Some(desk.page.t("users-import-lead")), ..screen },
    )
}

pub(super) async fn form(desk: &Desk<'_>) -> Result<Response> {
    show_form(desk, None).await
}

fn read(desk: &Desk<'_>) -> Result<(Vec<Row>, Leftovers)> {
    let mut rows = Vec::new();
    let file = desk.form.field("users").trim_start_matches('\u{feff}');
    let too_many = || format!("it has more than {MAX_ROWS} rows; use `auth-platform users import`");
    let leftovers = user_files::read_rows(file.as_bytes(), None, desk.exchange.app.now(), &mut |row| {
        rows.push(row);
        if rows.len() > MAX_ROWS { Err(Error::internal(too_many())) } else { Ok(()) }
    });
    // The reader of a JSON array wraps our message in its own, which would hide it from translation.
    let leftovers = leftovers.map_err(|error| if rows.len() > MAX_ROWS { too_many() } else { error.to_string() });
    Ok((rows, leftovers.map_err(|problem| Error::invalid_field("/users", problem))?))
}

pub(super) async fn submit(desk: &Desk<'_>) -> Result<Response> {
    check_may_write(&desk.caller)?;
    let (rows, leftovers) = match read(desk) {
        Ok(read) => read,
        Err(error) => return show_form(desk, Some(&Refusal::of(desk, &error))).await,
    };
    let readable = Json::Array(rows.iter().filter_map(|row| row.user.clone().ok()).collect());
    let reply = match send(desk, write::<ImportUsers>, &Json::Object(vec![("users".to_owned(), readable)])).await? {
        Ok(reply) => reply,
        Err(refusal) => return show_form(desk, Some(&refusal)).await,
    };

    let mut results = reply.get("results").map_or(&[][..], Json::items).iter();
    let outcomes: Vec<(u64, &str, Vec<Message>)> = rows
        .iter()
        .map(|row| match row.user.as_ref().map(|_| results.next().unwrap_or(&Json::Null)) {
            Ok(result) => (row.line, text(result, "status"), remarks(desk, row, result)),
            Err(error) => (row.line, "failed", vec![why_unreadable(desk, error)]),
        })
        .collect();
    let count = |status: &str| {
        (desk.label(status), Cell::Text(outcomes.iter().filter(|(_, own, _)| *own == status).count().to_string()))
    };
    // A column without a header is described in words.
    let unused = leftovers.unused_columns.iter().map(|column| {
        if column.ends_with(", which has no header") {
            Message::new(desk.page.locale, column).text
        } else {
            column.clone()
        }
    });
    let unused = (desk.label("unused_columns"), Cell::List(unused.collect()));
    let skipped = (desk.label("lines_above_header"), Cell::Text(leftovers.lines_above_header.to_string()));
    let summary = Block::Facts(
        desk.page.t("users-import-result"),
        vec![count("created"), count("existing"), count("failed"), unused, skipped],
    );
    let remarked = outcomes.into_iter().filter(|(.., remarks)| !remarks.is_empty());
    let table = Table {
        title: Some(desk.page.t("users-import-problems")),
        columns: ["line", "status", "reason"].map(|field| desk.label(field)).into(),
        rows: remarked
            .map(|(line, status, remarks)| {
                vec![Cell::Text(line.to_string()), Cell::Word(status.to_owned()), Cell::Messages(remarks)]
            })
            .collect(),
        empty: desk.page.t("console-nothing"),
        ..Table::default()
    };
    desk.respond(200, &screen(desk, |_| vec![summary, Block::Table(table)]))
}

fn why_unreadable(desk: &Desk<'_>, error: &Error) -> Message {
    match error.fields.first() {
        Some(field) => Message::about_column(desk.page.locale, &field.pointer, &field.detail),
        None => Message::new(desk.page.locale, &error.reason),
    }
}

fn remarks(desk: &Desk<'_>, row: &Row, result: &Json) -> Vec<Message> {
    let locale = desk.page.locale;
    let list = |name| result.get(name).map_or(&[][..], Json::items).iter();
    let errors =
        list("errors").map(|error| Message::about_column(locale, text(error, "pointer"), text(error, "detail")));
    let kept =
        list("differences").filter_map(Json::as_str).map(|field| desk.page.t1("users-import-kept", "field", field));
    let new_subject =
        (row.lacks_subject && text(result, "status") == "created").then(|| desk.page.t("users-import-new-subject"));
    errors.chain(kept.chain(new_subject).map(|text| Message { text, locale })).collect()
}
