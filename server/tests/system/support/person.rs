//! A user who is signed in to the console.

use fanfold_app::{Done, Fields};
use fanfold_testbed::{Client, Reply};
use reqwest::blocking::RequestBuilder;
use serde_json::{Value, json};

use super::Shop;

pub const USERS_PASSWORD: &str = "a password of the test";

pub struct Person {
    server: Client,
    cookie: String,
}

impl Person {
    /// Without a session.
    pub fn unknown_to(server: &Client) -> Self {
        Self { server: server.clone(), cookie: String::new() }
    }

    /// `None` if the name or the password is wrong.
    pub fn sign_in(server: &Client, user: &str, password: &str) -> Option<Self> {
        let form = Fields::of("user", user).with("password", password);
        let reply = Reply::to(Self::unknown_to(server).request("POST", "/sign-in").body(form.encode()));
        assert!([303, 401].contains(&reply.status), "{reply:?}");
        let cookie = reply.headers.get("set-cookie")?.to_str().unwrap().split(';').next()?.to_owned();
        Some(Self { server: server.clone(), cookie })
    }

    pub fn request(&self, method: &str, path: &str) -> RequestBuilder {
        let url = format!("{}{path}", self.server.url);
        self.server.http.request(method.parse().unwrap(), url).header("cookie", &self.cookie)
    }

    pub fn call(&self, function: &str, arguments: &Value) -> RequestBuilder {
        let request = self.request("POST", &format!("/fn/{function}"));
        request.header("content-type", "application/json").body(arguments.to_string())
    }

    pub fn submit(&self, form: &str) -> Reply {
        Reply::to(self.call("submit", &json!({"form": Fields::parse(form)})))
    }

    pub fn is_signed_in(&self) -> bool {
        Reply::to(self.call("scopes", &json!({"query": []}))).status != 401
    }

    /// Makes an API token from these fields of the form.
    #[track_caller]
    pub fn token(&self, fields: &str) -> Client {
        let Done::Token(token) = self.submit(&format!("command=create_token&name=test&{fields}")).ok() else {
            panic!("no token");
        };
        Client::new(&self.server.url, &token)
    }
}

impl Shop {
    /// Creates a user with these roles, each after the path that grants it without the user's name, and signs them in.
    #[track_caller]
    pub fn person(&self, name: &str, roles: &[(&str, &str)]) -> Person {
        self.post::<Value>("/users", json!({"name": name, "password": USERS_PASSWORD}));
        for (place, role) in roles {
            let (path, query) = place.split_once('?').unwrap_or((place, ""));
            self.put::<Value>(&format!("{path}/{name}?{query}"), json!({"role": role}));
        }
        Person::sign_in(self, name, USERS_PASSWORD).unwrap()
    }
}
