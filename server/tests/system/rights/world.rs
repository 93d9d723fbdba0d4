//! What the table's rows are tried on, and by whom.

use std::cell::Cell;

use fanfold_model::{IssuedToken, Role};
use fanfold_testbed::{Client, PASSWORD, Port};

use crate::support::*;

/// Where a caller's one role applies, as seen from the application `shop`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Standing {
    NoCredentials,
    /// An admin of another namespace.
    Stranger,
    /// An admin of another application of the namespace.
    Neighbour,
    InApp(Role),
    InNamespace(Role),
    Installation,
}

pub struct Caller {
    pub standing: Standing,
    pub rest: Client,
    pub console: Person,
}

/// All that belongs to `shop` has that word in its name, so that a leak shows.
pub struct World {
    pub shop: Shop,
    pub callers: Vec<Caller>,
    /// For each name in braces its value, and one of the same kind that does not exist.
    known: Vec<(&'static str, String, String)>,
    made: Cell<u32>,
    /// Where the channels lead. Nothing listens there.
    hook: Port,
    _worker: Process,
}

fn approval() -> Value {
    json!({"nodes": [{"name": "ask", "approval": "Go on?"}]})
}

fn channel(hook: &Port) -> Value {
    json!({"kind": "slack", "url": format!("http://{}/", hook.address)})
}

fn rule() -> Value {
    json!({"app": "shop", "missed": true, "channels": ["hook"]})
}

impl World {
    pub fn new() -> Self {
        let hook = Port::reserve();
        let shop = Shop::with(&["--allow-alerts-to", &format!("http://{}", hook.address)]);
        let worker = shop.worker("one", 8);
        shop.add_app("bank");
        shop.post::<Value>("/namespaces", json!({"name": "elsewhere"}));
        shop.post::<Value>("/users", json!({"name": "spare"}));
        shop.put::<Value>("/calendars/days", "");
        let on_days = json!({"cron": "0 0 1 1 *", "calendar": "days"});
        shop.save_job("shop-idle", json!({"handler": "absent", "schedule": on_days, "enabled": false}));
        shop.save_job("shop-orders", json!({"mode": "map_reduce", "handler": "orders", "params": {"count": 2}}));
        shop.put::<Value>("/apps/shop/workflows/shop-flow", approval());
        shop.put::<Value>("/channels/hook", channel(&hook));
        shop.put::<Value>("/alert-rules/shop-rule", rule());
        let run = shop.succeeds_with(shop.trigger("shop-orders", ""), 3).id;
        let workflow_run = shop.start_flow("shop-flow", "");
        // In the neighbour's own application, where it may do anything.
        let absent = |id: RunId| RunId(id.0 + 1).to_string();
        let same = |name, value: String| (name, value.clone(), value);
        let known = vec![
            ("app", "shop".to_owned(), "void".to_owned()),
            ("run", run.to_string(), absent(run)),
            ("workflow_run", workflow_run.to_string(), absent(workflow_run)),
            ("rule", "shop-rule".to_owned(), "void-rule".to_owned()),
            same("hook", format!("http://{}/", hook.address)),
            same("line", shop.logs(run, &[])[0].id.clone()),
            same("worker", shop.workers()[0].id.clone()),
        ];
        Self { callers: callers(&shop), shop, known, made: Cell::new(0), hook, _worker: worker }
    }

    /// Fills in the names of what exists.
    pub fn real(&self, text: &str) -> String {
        self.known.iter().fold(text.to_owned(), |text, (name, real, _)| text.replace(&format!("{{{name}}}"), real))
    }

    /// Puts what does not exist in the place of what does.
    pub fn ghostly(&self, text: &str) -> String {
        self.known.iter().fold(text.to_owned(), |text, (_, real, ghost)| text.replace(real, ghost))
    }

    /// Fills in `{new}`, a name that is free, and each `{spare_…}`, which is made for one request to use up.
    pub fn with_spares(&self, text: &str) -> String {
        let Some((before, rest)) = text.split_once("{spare_") else { return text.replace("{new}", &self.new_name()) };
        let (kind, after) = rest.split_once('}').unwrap();
        self.with_spares(&format!("{before}{}{after}", self.spare(kind)))
    }

    fn new_name(&self) -> String {
        format!("made-{}", self.made.replace(self.made.get() + 1))
    }

    fn spare(&self, kind: &str) -> String {
        let (shop, name) = (&self.shop, self.new_name());
        let _: Value = match kind {
            "job" => shop.save_job(&name, json!({"handler": "orders"})),
            "workflow" => shop.put(&format!("/apps/shop/workflows/{name}"), approval()),
            "calendar" => shop.put(&format!("/calendars/{name}"), ""),
            "channel" => shop.put(&format!("/channels/{name}"), channel(&self.hook)),
            "rule" => shop.put(&format!("/alert-rules/shop-{name}"), rule()),
            "namespace" => shop.post("/namespaces", json!({"name": name})),
            "user" => shop.post("/users", json!({"name": name})),
            "member" => {
                shop.put::<Value>("/members/spare", json!({"role": "viewer"}));
                shop.put::<Value>("/apps/shop/members/spare", json!({"role": "viewer"}));
                return "spare".to_owned();
            }
            "token" => return shop.post::<IssuedToken>("/tokens", json!({"name": name, "role": "viewer"})).about.id,
            _ => panic!("there is no spare {kind}"),
        };
        name
    }
}

fn callers(shop: &Shop) -> Vec<Caller> {
    let mut places = vec![
        (Standing::Stranger, "/members?namespace=elsewhere", Role::Admin),
        (Standing::Neighbour, "/apps/bank/members", Role::Admin),
    ];
    for &role in Role::ALL {
        places.extend([
            (Standing::InApp(role), "/apps/shop/members", role),
            (Standing::InNamespace(role), "/members", role),
        ]);
    }
    let rest = Client::new(&shop.url, "");
    let mut callers = vec![Caller { standing: Standing::NoCredentials, console: Person::unknown_to(&rest), rest }];
    for (standing, place, role) in places {
        let console = shop.person(&format!("user-{}", callers.len()), &[(place, role.as_str())]);
        callers.push(Caller { standing, rest: console.token(&format!("role={role}")), console });
    }
    let console = Person::sign_in(shop, "admin", PASSWORD).unwrap();
    callers.push(Caller { standing: Standing::Installation, rest: Client::clone(shop), console });
    callers
}
