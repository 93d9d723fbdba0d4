use fanfold_model::{IssuedToken, NewToken, Page, Token};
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
    Routes::new().routes(routes!(list_tokens, create_token)).routes(routes!(revoke_token))
}

/// List the API tokens that the caller may revoke
#[utoipa::path(get, path = "/tokens", tag = "access", params(Paging), responses((status = OK, body = Page<Token>)))]
async fn list_tokens(call: Call<Paging>) -> Reply<Page<Token>> {
    reply(call.query.page(call.api.tokens().await?, |token| format!("{} {} {}", token.user, token.name, token.id)))
}

/// Make an API token, and show it once
///
/// Of all tokens only `FANFOLD_ADMIN_TOKEN` may. Users make theirs in the console.
#[utoipa::path(post, path = "/tokens", tag = "access", request_body = NewToken,
    responses((status = OK, body = IssuedToken)))]
async fn create_token(call: Call, Body(new): Body<NewToken>) -> Reply<IssuedToken> {
    reply(call.api.create_token(new).await)
}

/// Revoke an API token at once
#[utoipa::path(delete, path = "/tokens/{id}", tag = "access", responses((status = NO_CONTENT)))]
async fn revoke_token(call: Call, Names(id): Names<String>) -> Done {
    done(call.api.revoke_token(&id).await)
}
