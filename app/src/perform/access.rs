//! The commands for passwords, users, roles and tokens.

use fanfold_model::{NewToken, NewUser, Problem, text};
use fanfold_service::Api;

use super::{Outcome, stay};
use crate::{Done, Fields, forms::required};

pub async fn change_password(api: &Api, form: &Fields) -> Outcome {
    if form.get("new") != form.get("again") {
        return Err(Problem::invalid(text!("the two new passwords differ", "两次输入的新密码不一致")).at("again"));
    }
    api.change_password(form.get("current"), form.get("new")).await.map(|()| Done::Confirm)
}

pub async fn create_user(api: &Api, name: &str, form: &Fields) -> Outcome {
    let (role, password) = (form.value("role")?, form.has("password").then(|| form.get("password").to_owned()));
    let user = api.create_user(NewUser { name: name.to_owned(), password, admin: form.has("admin") }).await?;
    let Some(role) = role else { return Ok(Done::Stay) };
    api.grant_role(&user.name, None, role).await.map(stay)
}

pub async fn grant_role(api: &Api, form: &Fields) -> Outcome {
    let (user, role) = (required("user", form.text("user"))?, required("role", form.value("role")?)?);
    api.grant_role(&user, form.text("app").as_deref(), role).await.map(stay)
}

pub async fn withdraw_role(api: &Api, form: &Fields) -> Outcome {
    let (user, app) = form.pair_in("on");
    api.withdraw_role(user, unless_empty(app)).await.map(stay)
}

pub async fn create_token(api: &Api, name: &str, form: &Fields) -> Outcome {
    let (namespace, app) = form.pair_in("scope");
    let new = NewToken {
        name: name.to_owned(),
        role: required("role", form.value("role")?)?,
        namespace: unless_empty(namespace).map(str::to_owned),
        app: unless_empty(app).map(str::to_owned),
        expires_in: form.value("expires_in")?,
    };
    api.create_token(new).await.map(|issued| Done::Token(issued.token))
}

fn unless_empty(name: &str) -> Option<&str> {
    (!name.is_empty()).then_some(name)
}
