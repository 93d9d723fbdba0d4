use fanfold_model::{Member, Namespace, Page, Role};
use serde::Deserialize;
use utoipa::ToSchema;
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
    Routes::new()
        .routes(routes!(list_namespaces, create_namespace))
        .routes(routes!(delete_namespace))
        .routes(routes!(list_members))
        .routes(routes!(grant_role, withdraw_role))
        .routes(routes!(grant_role_in_application, withdraw_role_in_application))
}

/// List the namespaces in which the caller has a role
#[utoipa::path(get, path = "/namespaces", tag = "access", params(Paging),
    responses((status = OK, body = Page<Namespace>)))]
async fn list_namespaces(call: Call<Paging>) -> Reply<Page<Namespace>> {
    reply(call.query.page(call.api.namespaces().await?, |namespace| namespace.name.clone()))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct NewNamespace {
    name: String,
}

/// Create a namespace
#[utoipa::path(post, path = "/namespaces", tag = "access", request_body = NewNamespace,
    responses((status = OK, body = Namespace)))]
async fn create_namespace(call: Call, Body(new): Body<NewNamespace>) -> Reply<Namespace> {
    reply(call.api.create_namespace(&new.name).await)
}

/// Delete a namespace that holds no application, with its roles, tokens and calendars
#[utoipa::path(delete, path = "/namespaces/{name}", tag = "access", responses((status = NO_CONTENT)))]
async fn delete_namespace(call: Call, Names(name): Names<String>) -> Done {
    done(call.api.delete_namespace(&name).await)
}

/// List the roles in the namespace and its applications that the caller may hand out
#[utoipa::path(get, path = "/members", tag = "access", params(Paging), responses((status = OK, body = Page<Member>)))]
async fn list_members(call: Call<Paging>) -> Reply<Page<Member>> {
    let key = |member: &Member| format!("{} {}", member.user, member.app.as_deref().unwrap_or_default());
    reply(call.query.page(call.api.members().await?, key))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct Membership {
    role: Role,
}

/// Set a user's role in the whole namespace
#[utoipa::path(put, path = "/members/{user}", tag = "access", request_body = Membership,
    responses((status = OK, body = Member)))]
async fn grant_role(call: Call, Names(user): Names<String>, Body(new): Body<Membership>) -> Reply<Member> {
    reply(call.api.grant_role(&user, None, new.role).await)
}

/// Take away a user's role in the whole namespace. Those in single applications stay
#[utoipa::path(delete, path = "/members/{user}", tag = "access", responses((status = NO_CONTENT)))]
async fn withdraw_role(call: Call, Names(user): Names<String>) -> Done {
    done(call.api.withdraw_role(&user, None).await)
}

/// Set a user's role in one application
#[utoipa::path(put, path = "/apps/{app}/members/{user}", tag = "access", request_body = Membership,
    responses((status = OK, body = Member)))]
async fn grant_role_in_application(
    call: Call,
    Names((app, user)): Names<(String, String)>,
    Body(new): Body<Membership>,
) -> Reply<Member> {
    reply(call.api.grant_role(&user, Some(&app), new.role).await)
}

/// Take away a user's role in one application
#[utoipa::path(delete, path = "/apps/{app}/members/{user}", tag = "access", responses((status = NO_CONTENT)))]
async fn withdraw_role_in_application(call: Call, Names((app, user)): Names<(String, String)>) -> Done {
    done(call.api.withdraw_role(&user, Some(&app)).await)
}
