//! The directory with the SQLite file and the generated master key, readable by its owner alone.

use std::fs::{self, DirBuilder, File, OpenOptions, TryLockError};
use std::io::{self, ErrorKind, Write};
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
use std::path::{Path, PathBuf};

use auth_domain::crypto::keyring::MasterKey;
use auth_domain::crypto::random_bytes;

use crate::failure::{Failure, Outcome};
use crate::settings::read_trimmed;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Access {
    /// Beside a running server and other commands.
    Shared,
    /// With nothing else using the database.
    Alone,
}

pub(crate) struct DataDir {
    path: PathBuf,
    _lock: File,
}

/// Opens a file that only its owner can read, making it if need be.
pub(crate) fn private_file(path: &Path) -> io::Result<File> {
    OpenOptions::new().write(true).create(true).truncate(false).mode(0o600).open(path)
}

/// A path beside `path` for a file that is not yet complete.
fn draft_of(path: &Path) -> PathBuf {
    path.with_added_extension(format!("{:08x}.part", u32::from_be_bytes(random_bytes())))
}

pub(crate) const SIDE_FILES: [&str; 3] = ["-wal", "-shm", "-journal"];

pub(crate) fn with_suffix(path: &Path, suffix: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}

/// A private file that is removed, with any side files of SQLite's, unless it was put in place.
pub(crate) struct Draft(pub PathBuf);

impl Draft {
    pub fn beside(path: &Path) -> Outcome<Self> {
        let draft = Self(draft_of(path));
        private_file(&draft.0).map_err(Failure::file(path))?;
        Ok(draft)
    }
}

impl Drop for Draft {
    fn drop(&mut self) {
        // Most of them never existed.
        SIDE_FILES.into_iter().chain([""]).for_each(|suffix| drop(fs::remove_file(with_suffix(&self.0, suffix))));
    }
}

/// Renames a finished file into place, so that it survives a power cut.
pub(crate) fn put_in_place(draft: &Path, path: &Path) -> io::Result<()> {
    File::open(draft)?.sync_all()?;
    fs::rename(draft, path)?;
    File::open(path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new(".")))?.sync_all()
}

pub(crate) fn write_key(path: &Path, key: &MasterKey) -> io::Result<()> {
    let draft = draft_of(path);
    writeln!(private_file(&draft)?, "{}", key.to_base64())?;
    put_in_place(&draft, path)
}

pub(crate) fn read_key(path: &Path) -> Outcome<Option<MasterKey>> {
    match read_trimmed(path) {
        Ok(text) => MasterKey::parse(&text)
            .map(Some)
            .map_err(|problem| Failure::setting("AUTH_MASTER_KEY", format!("{} {problem}", path.display()))),
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        Err(error) => Err(Failure::file(path)(error)),
    }
}

impl DataDir {
    pub fn open(path: PathBuf, access: Access) -> Outcome<Self> {
        let unusable = |problem: &dyn std::fmt::Display| {
            Failure::setting("AUTH_DATA_DIR", format!("{}: {problem}", path.display()))
        };
        DirBuilder::new().recursive(true).mode(0o700).create(&path).map_err(|error| unusable(&error))?;
        let lock = private_file(&path.join("in-use.lock")).map_err(|error| unusable(&error))?;
        match if access == Access::Shared { lock.try_lock_shared() } else { lock.try_lock() } {
            Ok(()) => Ok(Self { path, _lock: lock }),
            Err(TryLockError::WouldBlock) if access == Access::Shared => {
                Err(unusable(&"a restore or a copy is under way"))
            }
            Err(TryLockError::WouldBlock) => Err(unusable(&"is in use; stop the server first")),
            Err(TryLockError::Error(error)) => Err(unusable(&error)),
        }
    }

    pub fn database_in(path: &Path) -> PathBuf {
        path.join("auth.db")
    }

    pub fn database(&self) -> PathBuf {
        Self::database_in(&self.path)
    }

    pub fn key_file(&self) -> PathBuf {
        self.path.join("master.key")
    }

    /// Holds the new key during a rotation, so that a crash at any point leaves a key that works.
    pub fn next_key_file(&self) -> PathBuf {
        self.path.join("master.key.next")
    }

    /// Makes processes take turns at the key files, so that two that start together share one key.
    pub fn lock_keys(&self) -> Outcome<File> {
        File::open(&self.path)
            .and_then(|directory| directory.lock().map(|()| directory))
            .map_err(Failure::file(&self.path))
    }

    /// The key in this directory, made now if there is no database yet.
    pub fn master_key(&self) -> Outcome<MasterKey> {
        let _turn = self.lock_keys()?;
        let path = self.key_file();
        if let Some(key) = read_key(&path)? {
            return Ok(key);
        }
        if self.database().exists() {
            return Err(Failure::setting(
                "AUTH_MASTER_KEY",
                format!("is needed to open the existing database, since {} is missing", path.display()),
            ));
        }
        let key = MasterKey::generate();
        write_key(&path, &key).map_err(Failure::file(&path))?;
        Ok(key)
    }
}
