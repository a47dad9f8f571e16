//! The `auth-platform` binary: settings, commands and the listener.

pub mod commands;
mod data_dir;
mod failure;
pub mod http;
mod logging;
mod settings;
mod storage;
