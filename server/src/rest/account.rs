use fanfold_model::Rights;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::{Done, Routes, body::Body, call::Call, done};

pub fn routes() -> Routes {
    Routes::new().routes(routes!(get_account)).routes(routes!(change_password))
}

#[derive(Serialize, ToSchema)]
struct Account {
    user: String,
    rights: Rights,
}

/// Say whose token this is, and what it may do
#[utoipa::path(get, path = "/account", tag = "account", responses((status = OK, body = Account)))]
async fn get_account(call: Call) -> axum::Json<Account> {
    axum::Json(Account { user: call.api.user().to_owned(), rights: call.api.rights().clone() })
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct PasswordChange {
    current: String,
    new: String,
}

/// Change the caller's password, and end their sessions in the console
#[utoipa::path(post, path = "/account/password", tag = "account", request_body = PasswordChange,
    responses((status = NO_CONTENT)))]
async fn change_password(call: Call, Body(change): Body<PasswordChange>) -> Done {
    done(call.api.change_password(&change.current, &change.new).await)
}
