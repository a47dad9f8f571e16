//! One request, as the use cases see it.

use std::net::IpAddr;

use auth_domain::id::{ClientId, EnvironmentId, RequestId, WorkspaceId};
use auth_domain::locale::Locale;
use auth_domain::{Error, Result};
use auth_store::{Conn, Tx};
use parking_lot::{Mutex, MutexGuard};

use crate::App;
use crate::audit::{Actor, Author};
use crate::limits::Admission;
use crate::tenant::Tenant;

pub struct Call {
    pub id: RequestId,
    /// Absent for a command or a background job.
    pub ip: Option<IpAddr>,
    pub user_agent: Option<String>,
    /// The language that the request's headers ask for.
    pub locale: Locale,
    notes: Mutex<Notes>,
}

/// What is learnt while a request is served, for its log line and the look-up by request id.
#[derive(Default)]
pub struct Notes {
    pub workspace: Option<WorkspaceId>,
    pub environment: Option<EnvironmentId>,
    pub client: Option<ClientId>,
    /// A failure that the response reports in a form of its own, such as a redirect or a form shown again.
    pub failure: Option<Error>,
    pub(crate) admission: Admission,
}

impl Call {
    pub fn new(id: RequestId, ip: Option<IpAddr>, user_agent: Option<String>, locale: Locale) -> Self {
        Self { id, ip, user_agent, locale, notes: Mutex::default() }
    }

    pub fn internal(app: &App) -> Self {
        Self::new(app.new_id(), None, None, Locale::default())
    }

    pub fn notes(&self) -> MutexGuard<'_, Notes> {
        self.notes.lock()
    }

    pub fn note_tenant(&self, tenant: &Tenant) {
        let mut notes = self.notes();
        notes.workspace = Some(tenant.environment.workspace_id);
        notes.environment = Some(tenant.id());
    }

    pub fn note_failure(&self, error: &Error) {
        self.notes().failure = Some(error.clone());
    }

    /// Frees the request from the `ip` rule: it proved a secret, or asks for something public and cheap.
    pub fn exempt_from_ip_limit(&self) {
        let mut notes = self.notes();
        if matches!(notes.admission, Admission::Pending) {
            notes.admission = Admission::Settled;
        }
    }
}

/// A request to one Environment.
#[derive(Clone, Copy)]
pub struct Ctx<'a> {
    pub app: &'a App,
    pub call: &'a Call,
    pub tenant: &'a Tenant,
}

impl<'a> Ctx<'a> {
    pub(crate) fn read(self) -> Conn {
        self.app.db.read()
    }

    pub(crate) async fn begin(self) -> Result<Tx> {
        self.app.db.begin().await
    }

    pub(crate) async fn begin_single(self) -> Result<Tx> {
        self.app.db.begin_single().await
    }

    pub(crate) fn author(self, actor: Actor) -> Author<'a> {
        let environment = &self.tenant.environment;
        Author {
            app: self.app,
            call: self.call,
            workspace: environment.workspace_id,
            environment: Some(environment.id),
            actor,
        }
    }
}
