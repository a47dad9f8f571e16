//! The latest mails, kept in memory for `auth-platform dev` to show.

use std::collections::VecDeque;

use auth_domain::time::Timestamp;
use parking_lot::Mutex;

const KEPT: usize = 50;

#[derive(Debug, Clone)]
pub struct CaughtMail {
    pub to: String,
    pub subject: String,
    pub text: String,
    pub code: Option<String>,
    pub received_at: Timestamp,
}

#[derive(Default)]
pub struct Inbox(Mutex<VecDeque<CaughtMail>>);

impl Inbox {
    pub(super) fn catch(&self, mail: CaughtMail) {
        let mut mails = self.0.lock();
        mails.push_front(mail);
        mails.truncate(KEPT);
    }

    pub fn newest_first(&self) -> Vec<CaughtMail> {
        self.0.lock().iter().cloned().collect()
    }
}
