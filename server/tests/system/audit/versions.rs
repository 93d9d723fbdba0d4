//! Differences, restoring, and saves that cross.

use fanfold_model::{Comparison, Version};

use super::*;

fn changed_lines(shop: &Shop, path: &str) -> Vec<String> {
    let difference = shop.get::<Comparison>(path).difference;
    let changed = difference.lines().filter(|line| line.starts_with(['+', '-']));
    changed.map(|line| format!("{}{}", &line[..1], line[1..].trim())).collect()
}

#[test]
fn any_two_versions_differ_line_by_line() {
    let shop = Shop::start();
    shop.add_app("bank");
    shop.put::<Value>("/apps/bank/jobs/pay", json!({"handler": "of another application"}));
    for (middle, rate) in [("one", "0.10"), ("二", "0.10"), ("three", "0.1")] {
        let script = json!({"interpreter": "sh", "source": format!("begin\n{middle}\nend\n")});
        shop.save_job(&format!("pay?reason={middle}"), format!(r#"{{"script": {script}, "params": {rate}}}"#));
    }
    let path = "/apps/shop/jobs/pay/versions";
    assert_eq!(changed_lines(&shop, &format!("{path}/2")), ["-one", "+二"]);
    assert_eq!(
        changed_lines(&shop, &format!("{path}/1?against=3")),
        ["-three", "+one", "-params: 0.1", "+params: 0.10"]
    );
    assert!(changed_lines(&shop, &format!("{path}/1")).iter().all(|line| line.starts_with('+')));
    assert_eq!(shop.get::<Comparison>(&format!("{path}/2?against=2")).difference, "");

    let first = shop.page::<Version>(path, &[("limit", "2")]);
    let rest = shop.page::<Version>(path, &[("cursor", first.next.as_deref().unwrap())]);
    let reasons = Vec::from_iter(first.items.iter().chain(&rest.items).map(|version| version.reason.as_str()));
    assert_eq!((reasons, first.total, rest.next), (vec!["three", "二", "one"], Some(3), None));
    for missing in [format!("{path}/4"), format!("{path}/0"), "/apps/shop/workflows/pay/versions".to_owned()] {
        shop.send("GET", &missing, "").refused(404);
    }
}

#[test]
fn a_changed_secret_shows_as_a_change_and_never_as_itself() {
    let shop = Shop::start();
    for (path, secret) in [("a", "hush-one"), ("b", "hush-one"), ("b", "hush-two")] {
        shop.save_job("call", calling(path, secret));
    }
    let path = "/apps/shop/jobs/call/versions";
    assert!(changed_lines(&shop, &format!("{path}/2")).iter().all(|line| line.contains("url")));
    assert_mentions(&changed_lines(&shop, &format!("{path}/3")).concat(), &["another value"]);
    shop.post::<Version>(&format!("{path}/1/restore"), "");
    assert_eq!(changed_lines(&shop, &format!("{path}/4?against=1")), [""; 0]);
    assert!((1..=4).all(|version| !shop.send("GET", &format!("{path}/{version}"), "").text.contains("hush")));
}

#[test]
fn restoring_makes_a_new_version_and_undoes_a_deletion() {
    let shop = Shop::start();
    let path = "/apps/shop/jobs/pay";
    shop.save_job("pay", json!({"handler": "a"}));
    shop.save_job("pay", json!({"handler": "b", "enabled": false}));
    shop.send("POST", &format!("{path}/versions/1/restore?if_version=1"), "").refused(409);
    let restored: Version = shop.post(&format!("{path}/versions/1/restore?if_version=2&reason=b+broke"), "");
    assert_eq!((restored.version, restored.restored_version), (3, Some(1)));
    let job: Value = shop.get(path);
    assert_eq!(json!([job["handler"], job["enabled"]]), json!(["a", false]));
    assert_eq!(shop.story("pay")[2], "change changed=handler restored_version=1 version=3 - b broke");

    let flow = "/apps/shop/workflows/flow";
    shop.put::<Value>(flow, json!({"nodes": [{"name": "first", "job": "pay"}]}));
    shop.put::<Value>(flow, json!({"nodes": [{"name": "first", "approval": "Go?"}]}));
    assert_eq!(shop.send("DELETE", path, "").status, 204);
    assert_mentions(&shop.send("POST", &format!("{flow}/versions/1/restore"), "").refused(400), &["pay"]);
    assert_eq!(shop.post::<Version>(&format!("{path}/versions/2/restore"), "").version, 4);
    shop.post::<Version>(&format!("{flow}/versions/1/restore"), "");
    assert_eq!(shop.get::<Value>(flow)["nodes"][0]["job"], "pay");
}

#[test]
fn of_those_who_send_back_what_they_read_only_one_is_saved() {
    let shop = Shop::start();
    let described: fn(usize) -> Value = |number| json!(format!("edit {number}"));
    let holidays: fn(usize) -> Value = |number| json!({format!("2025-01-0{}", number + 1): ""});
    let kinds = [
        ("/apps/shop/jobs/pay", json!({"handler": "a"}), "description", described),
        ("/apps/shop/workflows/flow", json!({"nodes": [{"name": "a", "approval": "Go?"}]}), "description", described),
        ("/calendars/days", json!({}), "holidays", holidays),
    ];
    for (path, first, field, edit) in kinds {
        let read: Value = shop.put(path, first);
        let send = |number| {
            let mut edited = read.clone();
            edited[field] = edit(number);
            shop.send("PUT", path, edited)
        };
        let replies = std::thread::scope(|scope| {
            [0, 1, 2, 3].map(|number| scope.spawn(move || send(number))).map(|thread| thread.join().unwrap())
        });
        let (saved, refused): (Vec<_>, Vec<_>) = replies.iter().partition(|reply| reply.status == 200);
        assert_eq!(saved.len(), 1, "{path}");
        assert_eq!(shop.get::<Value>(path)[field], saved[0].ok::<Value>()[field]);
        refused.iter().for_each(|reply| assert_mentions(&reply.refused(409), &["admin saved version 2"]));

        assert_eq!(shop.put::<Value>(&format!("{path}?if_version=2"), &read)["version"], 3);
        shop.send("DELETE", path, "");
        assert_mentions(&send(0).refused(409), &["was deleted"]);
    }
}
