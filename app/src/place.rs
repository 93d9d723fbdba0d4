//! The current address, as signals.

use leptos::prelude::*;
use leptos_router::{
    NavigateOptions,
    hooks::{use_location, use_navigate},
};

use crate::{Fields, Link, link::OVERLAYS};

#[derive(Clone, Copy)]
pub struct Place {
    /// With the open drawer and dialog.
    pub whole: Memo<Link>,
    /// The page and its filters.
    pub page: Memo<Link>,
    navigate: Callback<(String, bool)>,
}

impl Place {
    pub fn provide() -> Self {
        // The router's own query map decodes twice, which bends a search for `100%41`.
        let (location, navigate) = (use_location(), use_navigate());
        let whole = Memo::new(move |_| Link::parse(&format!("{}?{}", location.pathname.get(), location.search.get())));
        let navigate = Callback::new(move |(href, scroll): (String, bool)| {
            navigate(&href, NavigateOptions { scroll, resolve: false, ..NavigateOptions::default() });
        });
        Self::provide_from(whole, navigate)
    }

    /// For a panel, which is rendered for one address.
    #[cfg(feature = "ssr")]
    pub fn provide_fixed(address: Link) -> Self {
        Self::provide_from(Memo::new(move |_| address.clone()), Callback::new(drop))
    }

    fn provide_from(whole: Memo<Link>, navigate: Callback<(String, bool)>) -> Self {
        let place = Self { whole, page: Memo::new(move |_| whole.get().without(OVERLAYS)), navigate };
        provide_context(place);
        place
    }

    pub fn go(self, link: &Link) {
        let leaves_page = link.page() != self.page.read_untracked().page();
        self.navigate.run((link.href(), leaves_page));
    }
}

pub fn place() -> Place {
    expect_context()
}

/// The page with its filters, for links that change one thing.
pub fn here() -> Link {
    place().page.get()
}

/// The calling page's address. It stays as it is while the next page replaces it.
pub fn own_page() -> Memo<Link> {
    let page = place().page;
    let mine = page.read_untracked().page();
    Memo::new(move |before: Option<&Link>| match (page.get(), before) {
        (now, Some(before)) if now.page() != mine => before.clone(),
        (now, _) => now,
    })
}

pub fn filters() -> Memo<Fields> {
    let page = own_page();
    Memo::new(move |_| page.get().query)
}
