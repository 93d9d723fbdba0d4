use fanfold_model::{NewUser, Page, User, UserChange};
use utoipa_axum::routes;

use super::{
    Done, Reply, Routes,
    body::Body,
    call::{Call, Names},
    done,
    paging::Paging,
    reply,
};

pub fn routes() -> Routes {
    Routes::new().routes(routes!(list_users, create_user)).routes(routes!(get_user, change_user, delete_user))
}

/// List the users, with their roles
#[utoipa::path(get, path = "/users", tag = "access", params(Paging), responses((status = OK, body = Page<User>)))]
async fn list_users(call: Call<Paging>) -> Reply<Page<User>> {
    reply(call.query.page(call.api.users().await?, |user| user.name.clone()))
}

/// Create a user
#[utoipa::path(post, path = "/users", tag = "access", request_body = NewUser, responses((status = OK, body = User)))]
async fn create_user(call: Call, Body(new): Body<NewUser>) -> Reply<User> {
    reply(call.api.create_user(new).await)
}

/// Read a user
#[utoipa::path(get, path = "/users/{user}", tag = "access", responses((status = OK, body = User)))]
async fn get_user(call: Call, Names(user): Names<String>) -> Reply<User> {
    reply(call.api.user_named(&user).await)
}

/// Disable or enable a user, set their password, or make them an admin of the installation
#[utoipa::path(patch, path = "/users/{user}", tag = "access", request_body = UserChange,
    responses((status = OK, body = User)))]
async fn change_user(call: Call, Names(user): Names<String>, Body(change): Body<UserChange>) -> Reply<User> {
    reply(call.api.change_user(&user, change).await)
}

/// Delete a user, with their roles, sessions and tokens
#[utoipa::path(delete, path = "/users/{user}", tag = "access", responses((status = NO_CONTENT)))]
async fn delete_user(call: Call, Names(user): Names<String>) -> Done {
    done(call.api.delete_user(&user).await)
}
