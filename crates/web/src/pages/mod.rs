//! The Hosted Login and the account page.

mod account;
pub(crate) mod login;
pub(crate) mod message;
mod page;
mod passkeys;
mod upstream;
mod visit;

pub(crate) use page::Page;
pub(crate) use visit::Visit;

use crate::oidc;
use crate::routes::{Route, Surface};

pub(crate) fn routes() -> Vec<Route> {
    use Surface::{Page, PageScript};
    vec![
        Route::get("/login", Page, page!(login::address_form)),
        Route::post("/login", Page, page!(login::submit_address)),
        Route::get("/login/code", Page, page!(login::code_form)),
        Route::post("/login/code", Page, page!(login::submit_code)),
        Route::post("/login/resend", Page, page!(login::resend)),
        Route::get("/login/passkey", Page, page!(login::passkey_offer)),
        Route::get("/login/continue", Page, page!(login::proceed)),
        Route::post("/login/continue", Page, page!(login::proceed)),
        Route::post("/login/passkey/start", PageScript, handler!(passkeys::start_sign_in)),
        Route::post("/login/passkey/verify", PageScript, handler!(passkeys::finish_sign_in)),
        Route::get("/login/upstream/{id}", Page, page!(upstream::depart)),
        Route::get("/login/upstream/{id}/callback", Page, page!(upstream::arrive)),
        Route::post("/login/upstream/{id}/callback", Page, page!(upstream::arrive)),
        Route::post("/logout", Page, page!(oidc::confirmed_logout)),
        Route::get("/error", Page, page!(message::error_page)),
        Route::get("/account", Page, page!(account::overview)),
        Route::get("/account/reauthenticate", Page, page!(account::reauthenticate)),
        Route::post("/account/email", Page, page!(account::start_email_change)),
        Route::get("/account/email/code", Page, page!(account::email_code_form)),
        Route::post("/account/email/code", Page, page!(account::finish_email_change)),
        Route::post("/account/passkeys/start", PageScript, handler!(passkeys::start_registration)),
        Route::post("/account/passkeys", PageScript, handler!(passkeys::finish_registration)),
        Route::post("/account/passkeys/{id}/rename", Page, page!(account::rename_passkey)),
        Route::post("/account/passkeys/{id}/delete", Page, page!(account::remove_passkey)),
        Route::post("/account/sessions/{id}/delete", Page, page!(account::end_session)),
        Route::post("/account/identities/{id}/delete", Page, page!(account::unlink_identity)),
        Route::post("/account/delete", Page, page!(account::delete_account)),
    ]
}
