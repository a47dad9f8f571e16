//! What a console page is made of. Every text in here is escaped by the templates.

use askama::Template;
use auth_domain::Result;
use auth_domain::time::Timestamp;

use super::charts::Chart;
use super::forms::{FormView, Kind};
use super::messages::Message;
use crate::pages::Page;
use crate::respond::Response;

#[derive(Default, Clone)]
pub(super) struct Link {
    pub label: String,
    pub href: String,
    /// The page that one is on, the main action, or a step that is done.
    pub marked: bool,
    pub dangerous: bool,
}

impl Link {
    pub fn new(label: impl Into<String>, href: String) -> Self {
        Self { label: label.into(), href, ..Self::default() }
    }

    pub fn marked_if(self, marked: bool) -> Self {
        Self { marked, ..self }
    }
}

pub(super) enum Cell {
    Nothing,
    Text(String),
    /// A word of the API's own, such as a type or a status.
    Word(String),
    Link(Link),
    /// An id or URL, with a button to copy it.
    Copyable(String),
    Id(Link),
    Time(Timestamp),
    List(Vec<String>),
    Messages(Vec<Message>),
    Json(String),
    Actions(Vec<Link>),
}

#[derive(Default)]
pub(super) struct Table {
    pub title: Option<String>,
    pub actions: Vec<Link>,
    pub columns: Vec<String>,
    pub rows: Vec<Vec<Cell>>,
    pub empty: String,
    pub more: Option<Link>,
}

pub(super) struct Snippet {
    pub title: String,
    pub lead: String,
    pub code: String,
}

pub(super) struct Step {
    pub link: Link,
    pub text: String,
}

pub(super) struct Preview {
    /// Shown while the display name is empty.
    pub name: String,
    pub logo_url: Option<String>,
}

pub(super) enum Block {
    Facts(String, Vec<(String, Cell)>),
    Table(Table),
    Form(FormView),
    Filter(FormView),
    Secret(String),
    Snippet(Snippet),
    Callout(String, Vec<String>, Vec<Link>),
    Steps(Vec<Step>),
    Charts(Vec<Link>, Vec<Chart>),
    Preview(Preview),
}

/// What surrounds every page.
#[derive(Default)]
pub(super) struct Frame {
    pub member: String,
    pub read_only: bool,
    pub workspace: Option<Link>,
    pub environment: Option<String>,
    pub environments: Vec<Link>,
    pub environment_links: Vec<Link>,
    pub workspace_links: Vec<Link>,
    pub query: String,
}

#[derive(Default)]
pub(super) struct Screen {
    pub title: String,
    pub lead: Option<String>,
    pub back: Option<Link>,
    pub notice: Option<String>,
    pub actions: Vec<Link>,
    pub blocks: Vec<Block>,
}

#[derive(Template)]
#[template(path = "console/screen.html")]
struct Rendered<'a> {
    page: &'a Page<'a>,
    frame: &'a Frame,
    screen: &'a Screen,
}

impl Screen {
    pub fn new(title: String, blocks: Vec<Block>) -> Self {
        Self { title, blocks, ..Self::default() }
    }

    pub fn respond(&self, status: u16, page: &Page<'_>, frame: &Frame) -> Result<Response> {
        let previewed = self
            .blocks
            .iter()
            .find_map(|block| if let Block::Preview(preview) = block { preview.logo_url.as_deref() } else { None });
        let mut page = page.clone();
        page.outside_image = previewed;
        page.respond(status, &Rendered { page: &page, frame, screen: self })
    }
}
