use fanfold_model::Kind;
use leptos::prelude::*;
use leptos_router::{
    components::{FlatRoutes, Route, Router},
    hooks::use_params_map,
};

use crate::{
    Base, Fields, Panel, Viewer,
    base::AnyNamespace,
    browser, dialogs, gestures,
    leaving::Leaving,
    link::OVERLAYS,
    live::{Live, live},
    pages,
    panel::panel,
    place::Place,
    scope::remount,
    ui::{frame, layout::title, time::Clock, toast::Toast},
    viewer::viewer,
};

macro_rules! path {
    ($path:tt) => {
        (AnyNamespace, leptos_router::path!($path))
    };
}

pub fn app() -> AnyView {
    leptos_meta::provide_meta_context();
    let viewer = SharedValue::new(|| use_context::<Viewer>().unwrap_or_default()).into_inner();
    Clock::provide(viewer.now);
    provide_context(StoredValue::new(viewer));
    Leaving::provide();
    view! { <Router base=Base::current().prefix().to_owned()>{console()}</Router> }.into_any()
}

fn console() -> AnyView {
    let place = Place::provide();
    Live::provide(place);
    let toast = Toast::provide(place);
    Effect::new(gestures::listen);
    Effect::new(tell_zone);
    // Tells styles and tests that the page now answers without a page load.
    Effect::new(|| _ = document().body().map(|body| body.set_attribute("data-hydrated", "")));
    view! {
        {frame::top_bar()}
        <main id="main" tabindex="-1">
            {frame::broken_stream()}
            <FlatRoutes fallback=pages::not_found>
                <Route path=path!("/") view=live_panel(Panel::Overview, |_| t!("Overview", "总览")) />
                <Route path=path!("/search") view=still_panel(Panel::Search, t!("Search", "搜索")) />
                <Route path=path!("/runs") view=page(pages::runs::page) />
                <Route path=path!("/runs/:run") view=page(pages::run::page) />
                <Route path=path!("/jobs") view=page(pages::jobs::page) />
                <Route path=path!("/jobs/new") view=page(pages::job_form::page) />
                <Route path=path!("/jobs/:app/:job") view=page(pages::job::page) />
                <Route path=path!("/jobs/:app/:job/edit") view=page(pages::job_form::page) />
                <Route path=path!("/jobs/:app/:job/versions") view=page(history) />
                <Route path=path!("/workflows") view=page_of(Kind::Workflow, pages::jobs::page) />
                <Route path=path!("/workflows/new") view=page_of(Kind::Workflow, pages::job_form::page) />
                <Route path=path!("/workflows/:app/:job") view=page_of(Kind::Workflow, pages::job::page) />
                <Route path=path!("/workflows/:app/:job/edit") view=page_of(Kind::Workflow, pages::job_form::page) />
                <Route path=path!("/workflows/:app/:job/versions") view=page_of(Kind::Workflow, history) />
                <Route path=path!("/workflow-runs") view=page_of(Kind::Workflow, pages::runs::page) />
                <Route path=path!("/workflow-runs/:run") view=page(pages::workflow_run::page) />
                <Route path=path!("/subtasks") view=page(pages::search::subtasks) />
                <Route path=path!("/logs") view=page(pages::search::logs) />
                <Route path=path!("/alerts") view=live_panel(Panel::Alerts, |_| t!("Alerts", "告警")) />
                <Route path=path!("/applications") view=live_panel(Panel::Applications, |_| t!("Applications", "应用")) />
                <Route path=path!("/applications/:app") view=live_panel(Panel::Application, |path| path.get("app")) />
                <Route path=path!("/members") view=live_panel(Panel::Members, |_| t!("Members", "成员")) />
                <Route path=path!("/users") view=live_panel(Panel::Users, |_| t!("Users", "用户")) />
                <Route path=path!("/namespaces") view=live_panel(Panel::Namespaces, |_| t!("Namespaces", "命名空间")) />
                <Route path=path!("/tokens") view=live_panel(Panel::Tokens, |_| t!("API tokens", "API 令牌")) />
                <Route path=path!("/calendars") view=live_panel(Panel::Calendars, |_| t!("Calendars", "日历")) />
                <Route path=path!("/calendars/:calendar") view=page(pages::calendar::page) />
                <Route path=path!("/audit") view=live_panel(Panel::Audit, |_| t!("Audit trail", "审计日志")) />
                <Route path=path!("/files") view=still_panel(Panel::Files, t!("Import and export", "导入与导出")) />
                <Route path=path!("/cluster") view=live_panel(Panel::Cluster, |_| t!("Cluster", "集群")) />
            </FlatRoutes>
            {dialogs::overlays()}
            {move || (!place.whole.read().query.has_any(OVERLAYS)).then(|| toast.view())}
        </main>
    }
    .into_any()
}

/// Panels show times in the zone that this cookie names.
fn tell_zone() {
    let zone = browser::zone();
    if viewer().read_value().zone != zone {
        browser::set_cookie(Viewer::ZONE_COOKIE, &zone);
        let acted = live().acted;
        request_animation_frame(move || acted.notify());
    }
}

/// A page that is one panel, which has its own heading.
fn live_panel(content: Panel, name: fn(&Fields) -> &str) -> impl Fn() -> AnyView + Clone + Send + 'static {
    page(move |path| (title(name(&path)), panel(content, path).live().view()).into_any())
}

/// The same for one that follows only what the viewer does.
fn still_panel(content: Panel, name: &'static str) -> impl Fn() -> AnyView + Clone + Send + 'static {
    page(move |path| (title(name), panel(content, path).on_demand().view()).into_any())
}

fn history(path: Fields) -> AnyView {
    (title(t!("History", "历史")), panel(Panel::History, path).live().view()).into_any()
}

/// A page gets the values in its path, and is built afresh when they change.
fn page(build: impl Fn(Fields) -> AnyView + Copy + Send + 'static) -> impl Fn() -> AnyView + Clone + Send + 'static {
    page_of(Kind::Job, build)
}

/// Jobs and workflows share their lists, pages and forms, which find the kind among those values.
fn page_of(
    kind: Kind,
    build: impl Fn(Fields) -> AnyView + Copy + Send + 'static,
) -> impl Fn() -> AnyView + Clone + Send + 'static {
    move || {
        let params = use_params_map();
        let values = move || params.get().into_iter().map(|(name, value)| (name.into_owned(), value)).collect();
        remount(move || Some(Fields::from_pairs(values()).with("kind", kind)), build)
    }
}
