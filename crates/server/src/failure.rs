//! Why a command stopped, in words for the operator.

use std::fmt::{self, Display};
use std::path::Path;

pub(crate) type Outcome<T = ()> = Result<T, Failure>;

#[derive(Debug)]
pub(crate) struct Failure(pub String);

impl Failure {
    /// Names a setting by its variable and its flag.
    pub fn setting(variable: &str, problem: impl Display) -> Self {
        let flag = variable.trim_start_matches("AUTH_").to_ascii_lowercase().replace('_', "-");
        Self(format!("{variable} (--{flag}): {problem}"))
    }

    pub fn file(path: &Path) -> impl Fn(std::io::Error) -> Self {
        move |error| Self(format!("{}: {error}", path.display()))
    }
}

impl<E: std::error::Error> From<E> for Failure {
    fn from(error: E) -> Self {
        Self(error.to_string())
    }
}

impl Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}
