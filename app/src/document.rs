//! The HTML around the console, which only the server renders.

use axum::http::{HeaderValue, header::CONTENT_SECURITY_POLICY};
use fanfold_model::DEFAULT_NAMESPACE;
use leptos::{nonce::use_nonce, prelude::*};
use leptos_axum::ResponseOptions;
use leptos_meta::MetaTags;

use crate::{
    Base, Command, Fields, Link, Viewer, app,
    ui::{
        form::Form,
        frame,
        icon::logo,
        layout::{submit_button, title},
    },
    words::lang,
};

/// The file names of the embedded assets.
#[derive(Clone, Copy)]
pub struct Assets {
    pub style: &'static str,
    pub icon: &'static str,
    /// The script and the wasm module, unless the build had no wasm toolchain.
    pub program: Option<(&'static str, &'static str)>,
}

/// All namespaces share one copy in the browser's cache.
fn asset(name: &str) -> String {
    Link::to(&["assets", name]).href_in(DEFAULT_NAMESPACE)
}

pub fn console(assets: Assets) -> AnyView {
    document(assets, app::app)
}

/// It needs no script, so nobody waits for the wasm module to sign in.
pub fn sign_in(assets: Assets) -> AnyView {
    document(Assets { program: None, ..assets }, || {
        provide_context(StoredValue::new(expect_context::<Viewer>()));
        let offer = crate::sign_on::offer();
        let form = Form::new(Command::SignIn, Fields::default());
        let user = form.text("user", t!("User name", "用户名")).autocomplete("username");
        let fields = vec![
            if offer.is_some() { user.view() } else { user.autofocus().view() },
            form.password("password", t!("Password", "密码"), "current-password").view(),
            form.footer(vec![submit_button("button primary", t!("Sign in", "登录"))]),
        ];
        let hint = t!(
            "The first start prints the password of admin, unless FANFOLD_ADMIN_PASSWORD sets it.",
            "首次启动时会打印 admin 的密码，也可通过 FANFOLD_ADMIN_PASSWORD 预先设置。"
        );
        view! {
            {title(t!("Sign in", "登录"))}
            <main class="sign-in">
                <div class="panel">
                    <h1>{logo()} "Fanfold"</h1>
                    {offer}
                    {form.plain_view(fields)}
                    <p class="hint">{hint}</p>
                </div>
                {frame::preferences()}
            </main>
        }
        .into_any()
    })
}

fn document(assets: Assets, body: fn() -> AnyView) -> AnyView {
    let nonce = use_nonce().map(|nonce| nonce.to_string()).unwrap_or_default();
    restrict_content(&nonce);
    let theme = expect_context::<Viewer>().theme;
    let program = assets.program.map(|(script, module)| {
        let (script, module) = (asset(script), asset(module));
        let start =
            format!("import init,{{hydrate}} from '{script}';await init({{module_or_path:'{module}'}});hydrate()");
        view! { <script type="module" nonce=nonce inner_html=start></script> }
    });
    view! {
        <!DOCTYPE html>
        <html lang=lang().as_str() data-theme=theme.as_str() data-prefix=Base::current().prefix().to_owned()>
            <head>
                <meta charset="utf-8" />
                <meta name="viewport" content="width=device-width, initial-scale=1" />
                <link rel="stylesheet" href=asset(assets.style) />
                <link rel="icon" href=asset(assets.icon) />
                {program}
                <MetaTags />
            </head>
            <body>{body()}</body>
        </html>
    }
    .into_any()
}

fn restrict_content(nonce: &str) {
    let policy = format!(
        "default-src 'self'; script-src 'self' 'nonce-{nonce}' 'wasm-unsafe-eval'; style-src 'self' 'unsafe-inline'; \
         img-src 'self' data:; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
    );
    if let (Some(response), Ok(policy)) = (use_context::<ResponseOptions>(), HeaderValue::from_str(&policy)) {
        response.insert_header(CONTENT_SECURITY_POLICY, policy);
    }
}
