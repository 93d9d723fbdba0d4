//! Renders a panel to HTML.

use leptos::prelude::*;

use super::{Fault, JsonBody};
use crate::Fields;

/// What a request holds besides the panel's own query.
pub const PANEL: &str = "_panel";
pub const ADDRESS: &str = "_address";
pub const POSTED: &str = "_posted";

#[server(input = JsonBody, prefix = "/fn", endpoint = "panel")]
pub async fn rendered_panel(query: Fields) -> Result<String, Fault> {
    use fanfold_model::{Problem, text};
    use futures::{StreamExt, channel::oneshot};
    use leptos::reactive::computed::ScopedFuture;

    use crate::{
        Base, Link, Panel, Viewer,
        link::OVERLAYS,
        live::Live,
        place::Place,
        ui::{time::Clock, toast::Toast},
        words::lang,
    };

    let unknown = || Problem::not_found(text!("Fanfold was upgraded. Reload the page", "Fanfold 已升级，请刷新页面"));
    let panel = *Panel::ALL.iter().find(|panel| panel.name() == query.get(PANEL)).ok_or_else(unknown)?;
    let (api, lang, address) = (super::api()?, lang(), Link::parse(query.get(ADDRESS)));
    let viewer = Viewer { posted: serde_json::from_str(query.get(POSTED)).ok(), ..expect_context() };
    let own = query.without(&[PANEL, ADDRESS, POSTED]);
    let query = own.pairs().fold(address.query.clone(), |query, (name, value)| query.with(name, value));

    let overlays = own.pairs().filter(|(name, _)| OVERLAYS.contains(name));
    let address = overlays.fold(address, |address, (name, value)| address.with(name, value));

    let base = Base::current();
    let render = async move {
        provide_context(base);
        provide_context(api.clone());
        provide_context(lang);
        Clock::provide_stopped(&viewer);
        provide_context(StoredValue::new(viewer));
        leptos_meta::provide_meta_context();
        let place = Place::provide_fixed(address);
        Live::provide(place);
        Toast::provide(place);
        let html: String = panel.render(api, query).await?.to_html_stream_in_order().collect().await;
        // These marks serve only hydration.
        Ok::<_, Problem>(html.replace("<!>", ""))
    };
    // A task and an owner of its own keep it out of the page that is being rendered around it.
    let (done, html) = oneshot::channel();
    leptos::task::spawn(async move {
        let owner = Owner::new_root(None);
        _ = done.send(ScopedFuture::new(render).await);
        owner.with(|| owner.cleanup());
    });
    Ok(html.await.map_err(Problem::internal)??)
}
