//! The OIDC endpoints.

mod browser;
mod tokens;
mod well_known;

pub(crate) use browser::confirmed_logout;

use crate::routes::{Route, Surface};

pub(crate) fn routes() -> Vec<Route> {
    use Surface::{Association, Authorize, Logout, Metadata, Token, UserInfo};
    vec![
        Route::get("/.well-known/openid-configuration", Metadata, handler!(well_known::discovery)),
        Route::get("/.well-known/oauth-authorization-server", Metadata, handler!(well_known::discovery)),
        Route::get("/.well-known/jwks.json", Metadata, handler!(well_known::key_set)),
        Route::get("/.well-known/webauthn", Association, handler!(well_known::association)),
        Route::get("/.well-known/apple-app-site-association", Association, handler!(well_known::association)),
        Route::get("/.well-known/assetlinks.json", Association, handler!(well_known::association)),
        Route::get("/oauth2/authorize", Authorize, handler!(browser::authorize)),
        Route::post("/oauth2/authorize", Authorize, handler!(browser::authorize)),
        Route::get("/oauth2/logout", Logout, page!(browser::logout)),
        Route::post("/oauth2/logout", Logout, page!(browser::logout)),
        Route::post("/oauth2/token", Token, handler!(tokens::token)),
        Route::post("/oauth2/revoke", Token, handler!(tokens::revoke)),
        Route::post("/oauth2/introspect", Token, handler!(tokens::introspect)),
        Route::get("/oauth2/userinfo", UserInfo, handler!(tokens::user_info)),
        Route::post("/oauth2/userinfo", UserInfo, handler!(tokens::user_info)),
    ]
}
