//! Opening the database that the settings name.

use std::sync::Arc;

use auth_domain::crypto::keyring::MasterKey;
use auth_service::{App, OpenError, operator};
use auth_store::Db;

use crate::data_dir::{self, Access, DataDir};
use crate::failure::{Failure, Outcome};
use crate::settings::Settings;

pub(crate) struct Storage {
    pub db: Db,
    pub master_key: MasterKey,
    /// With SQLite.
    pub directory: Option<DataDir>,
}

impl Storage {
    pub async fn open(settings: &Settings) -> Outcome<Self> {
        let Some(url) = settings.database_url()? else { return Self::sqlite(settings, Access::Shared).await };
        let db = postgres(settings, &url)?;
        let master_key = settings.master_key()?.ok_or_else(|| {
            Failure::setting(
                "AUTH_MASTER_KEY",
                "is required with PostgreSQL, and the same on every node. Make one with `openssl rand -base64 32`",
            )
        })?;
        Ok(Self { db, master_key, directory: None })
    }

    /// For commands that would do nothing useful with a database that they had just made.
    pub async fn open_existing(settings: &Settings) -> Outcome<Self> {
        if settings.database_url()?.is_none() {
            check_sqlite_exists(settings)?;
        }
        Self::open(settings).await
    }

    pub async fn sqlite(settings: &Settings, access: Access) -> Outcome<Self> {
        let given_key = settings.master_key()?;
        let directory = DataDir::open(settings.data_dir(), access)?;
        let mut master_key = given_key.clone().map_or_else(|| directory.master_key(), Ok)?;
        let path = directory.database();
        // SQLite gives its side files the mode of this one.
        data_dir::private_file(&path).map_err(Failure::file(&path))?;
        let db = Db::sqlite(&path)
            .map_err(|error| Failure::setting("AUTH_DATA_DIR", format!("{}: {error}", path.display())))?;

        let _turn = directory.lock_keys()?;
        if let Some(next) = data_dir::read_key(&directory.next_key_file())?.filter(|_| given_key.is_none())
            && operator::check_database(&db, &next).await.is_ok()
        {
            data_dir::put_in_place(&directory.next_key_file(), &directory.key_file())
                .map_err(Failure::file(&directory.key_file()))?;
            master_key = next;
        }
        Ok(Self { db, master_key, directory: Some(directory) })
    }

    pub async fn app(&self, settings: &Settings) -> Outcome<Arc<App>> {
        App::open(self.db.clone(), &self.master_key, settings.config()?, Arc::default())
            .await
            .map_err(|error| self.explain(error))
    }

    pub fn explain(&self, error: OpenError) -> Failure {
        let variable = match error {
            OpenError::WrongMasterKey => "AUTH_MASTER_KEY",
            OpenError::Storage(_) if self.directory.is_some() => "AUTH_DATA_DIR",
            OpenError::Storage(_) => "AUTH_DATABASE_URL",
        };
        Failure::setting(variable, error)
    }
}

impl Drop for Storage {
    fn drop(&mut self) {
        if let Err(error) = self.db.empty_wal() {
            tracing::warn!(reason = %error, "part of the data stays in auth.db-wal");
        }
    }
}

pub(crate) fn postgres(settings: &Settings, url: &str) -> Outcome<Db> {
    Db::postgres(url, settings.database_pool()?).map_err(|error| Failure::setting("AUTH_DATABASE_URL", error))
}

pub(crate) fn check_sqlite_exists(settings: &Settings) -> Outcome {
    let path = DataDir::database_in(&settings.data_dir());
    if path.exists() {
        Ok(())
    } else {
        Err(Failure::setting("AUTH_DATA_DIR", format!("there is no database at {}", path.display())))
    }
}
