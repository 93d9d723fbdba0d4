use fanfold_model::Channel;

use super::receivers::{Receivers, SECRET, URL_TOKEN};
use crate::support::*;

const POSTED_KINDS: [&str; 5] = ["webhook", "slack", "dingtalk", "feishu", "wecom"];
const PROBE: &str = r#"</script><b id="probe">x</b> <!channel> <at user_id="all"></at> <@all> [a](b) &"#;

#[test]
fn every_kind_names_the_job_the_cause_and_the_labels_and_users_text_stays_text() {
    let receivers = Receivers::start();
    let shop = receivers.shop();
    let _worker = shop.worker("one", 8);
    for kind in POSTED_KINDS {
        let mut channel = receivers.post_channel(kind);
        channel["language"] = if kind == "feishu" { "zh-CN" } else { "en" }.into();
        shop.save_channel(kind, &channel);
    }
    shop.save_channel("mail", &receivers.mail_channel("starttls"));
    let channels = [&POSTED_KINDS[..], &["mail"]].concat();
    shop.save_rule("all", json!({"failed": true, "channels": channels}));

    let script = Script::root([SpawnLabelled("户名".to_owned(), PROBE.to_owned())]);
    shop.define("清算", script.each([Fail("余额不足".to_owned(), 1000)]), json!({}));
    let run = shop.trigger("清算", "");
    let link = format!("{}/runs/{run}", shop.url);
    for kind in channels {
        let cause = if kind == "feishu" { "1 个子任务中有 1 个失败" } else { "1 of 1 subtasks failed" };
        let text = receivers.nth(kind, 0).text;
        assert_mentions(&text, &["shop/清算", cause, "户名=", "probe", "余额不足", &link]);
        match kind {
            "mail" | "webhook" => assert_mentions(&text, &[PROBE]),
            "slack" => assert!(text.contains("&lt;!channel&gt;") && !text.contains(['<', '>']), "{text}"),
            _ => assert!(!text.contains(['<', '>', '@']) && !text.contains("]("), "{text}"),
        }
    }
    let letter = json!({"subject": "[Fanfold] Failed: shop/清算", "type": "text/plain",
        "to": ["ops@example.com", "duty@example.com"], "encrypted": true, "signed_in": true});
    assert_eq!(receivers.nth("mail", 0).body, letter);
    let post = receivers.nth("webhook", 0);
    assert_eq!(post.body["alerts"][0]["failures"][0]["id"], format!("{run}-1"));
    assert!(!post.head.to_lowercase().contains("authorization") && !post.head.contains(SECRET), "{}", post.head);
    shop.await_all_sent();
}

#[test]
fn a_refused_recipient_is_shown_and_keeps_the_letter_from_nobody_else() {
    let receivers = Receivers::start();
    let (shop, mut channel) = (receivers.shop(), receivers.mail_channel("none"));
    channel["mail"]["to"] = json!(["gone@example.com", "ops@example.com"]);
    shop.save_channel("mail", &channel);
    assert_mentions(&shop.test_channel("mail").refused(409), &["some recipients", "gone@example.com", "550"]);
    assert_eq!(receivers.nth("mail", 0).body["to"], json!(["ops@example.com"]));

    shop.save_rule("idle", json!({"no_worker_for": "1s", "channels": ["mail"]}));
    let shown =
        eventually("it is shown", || Some(shop.get::<Channel>("/channels/mail")).filter(|it| it.refused.is_some()));
    assert_mentions(&shown.refused.unwrap().en, &["gone@example.com", "No such mailbox"]);
    assert_eq!((shown.unsent, shown.error), (0, None));
    assert_eq!(receivers.nth("mail", 1).body["to"], json!(["ops@example.com"]));
    let member = shop.person("ann", &[("/members", "developer")]).token("role=developer");
    assert!(!member.get::<Channel>("/channels/mail").refused.unwrap().en.contains("gone"));

    channel["mail"]["to"] = json!(["gone@example.com"]);
    assert_eq!(shop.save_channel("mail", &channel).refused, None);
    assert_mentions(&shop.test_channel("mail").refused(409), &["550"]);
}

#[test]
fn mail_goes_encrypted_or_not_at_all_when_it_is_asked_to() {
    let receivers = Receivers::start();
    let mut shop = receivers.shop();
    for (place, security) in ["none", "starttls", "tls"].into_iter().enumerate() {
        shop.save_channel(security, &receivers.mail_channel(security));
        assert_eq!(shop.test_channel(security).status, 204);
        let letter = receivers.nth("mail", place).body;
        assert_eq!([&letter["encrypted"], &letter["signed_in"]], [security != "none"; 2]);
    }
    let mut channel = receivers.mail_channel("starttls");
    channel["secret"] = "a wrong password".into();
    shop.save_channel("wrong", &channel);
    assert_mentions(&shop.test_channel("wrong").refused(409), &["535"]);
    channel["mail"]["port"] = receivers.mail_channel("none")["mail"]["port"].take();
    shop.save_channel("plain", &channel);
    assert_mentions(&shop.test_channel("plain").refused(409), &["STARTTLS"]);

    let another = tempfile::TempDir::new().unwrap();
    make_certificate(another.path(), "another");
    shop.launch.env("SSL_CERT_FILE", another.path().join("another.crt"));
    shop.restart();
    assert_mentions(&shop.test_channel("tls").refused(409), &["certificate"]);
    assert_eq!(receivers.received("mail").len(), 3);
}

#[test]
fn a_refusal_inside_a_200_reply_is_a_failure() {
    let receivers = Receivers::start();
    let shop = receivers.shop();
    for (kind, field, value, cause) in [
        ("dingtalk", "secret", "a wrong secret".to_owned(), "310000"),
        ("feishu", "secret", "a wrong secret".to_owned(), "19021"),
        ("wecom", "url", format!("{}/wecom", receivers.origin()), "93000"),
        ("webhook", "secret", "a wrong secret".to_owned(), "401"),
    ] {
        let mut channel = receivers.post_channel(kind);
        shop.save_channel(kind, &channel);
        assert_eq!(shop.test_channel(kind).status, 204);
        channel[field] = value.into();
        shop.save_channel(kind, &channel);
        assert_mentions(&shop.test_channel(kind).refused(409), &[cause]);
    }
}

#[test]
fn only_an_allowed_origin_is_called_and_no_redirect_is_followed() {
    let (allowed, other) = (Receivers::start(), Receivers::start());
    let mut shop = allowed.shop();
    let hint = format!("--allow-alerts-to {}", other.origin());
    for kind in POSTED_KINDS {
        assert_mentions(&shop.send("PUT", "/channels/x", other.post_channel(kind)).refused(400), &["url", &hint]);
    }
    let refusal = shop.send("PUT", "/channels/x", other.mail_channel("none")).refused(400);
    assert_mentions(&refusal, &["mail.host", "--allow-alerts-to smtp://127.0.0.1:"]);

    let url = format!("{}/redirect?to={}/webhook", allowed.origin(), other.origin());
    shop.save_channel("moved", &json!({"kind": "webhook", "url": url, "secret": SECRET}));
    assert_mentions(&shop.test_channel("moved").refused(409), &["307", "not followed"]);

    shop.save_channel("hook", &allowed.post_channel("webhook"));
    shop.launch.env_remove("FANFOLD_ALLOW_ALERTS_TO");
    shop.restart();
    assert_mentions(&shop.test_channel("hook").refused(409), &["--allow-alerts-to"]);
    assert!(allowed.received("webhook").is_empty() && other.received("webhook").is_empty());
}

#[test]
fn secrets_are_never_shown_and_never_follow_a_new_address() {
    let receivers = Receivers::start();
    let shop = receivers.shop();
    let _worker = shop.worker("one", 8);
    shop.save_channel("hook", &receivers.post_channel("webhook"));
    shop.save_channel("hook", &json!({"kind": "webhook", "pause": "2s"}));
    assert_eq!(shop.test_channel("hook").status, 204);

    // What answers here quotes the address.
    let mut moved =
        json!({"kind": "webhook", "url": format!("{}/gone/{URL_TOKEN}?key={URL_TOKEN}", receivers.origin())});
    let mut shown = shop.send("PUT", "/channels/hook", &moved).refused(400);
    assert_mentions(&shown, &["secret", "address has changed"]);
    moved["secret"] = SECRET.into();
    shop.save_channel("hook", &moved);
    shop.save_channel("mail", &receivers.mail_channel("tls"));
    shop.save_rule("all", json!({"failed": true, "channels": ["hook"]}));
    shop.define_failing("job", "no");
    shop.fail_times("job", 1);
    shop.process.line_after("alerts were not sent");
    until("the failure is shown", || shop.alerts(&[])[0].deliveries[0].error.is_some());
    let member = shop.person("ann", &[("/members", "developer")]).token("role=developer");
    for path in ["/channels/hook", "/alerts"] {
        let seen = member.get::<Value>(path).to_string();
        assert!(seen.contains("admins can see why") && !seen.contains("nothing at"), "{seen}");
    }

    shown += &shop.test_channel("hook").refused(409);
    for path in ["/channels", "/channels/hook", "/channels/mail", "/alerts", "/alert-rules", "/audit"] {
        shown += &shop.get::<Value>(path).to_string();
    }
    shown += &shop.process.output();
    assert_mentions(&shown, &["404", "nothing at ********"]);
    assert!(!shown.contains(URL_TOKEN) && !shown.contains(SECRET), "{shown}");
}

#[test]
fn a_bad_channel_is_refused_with_its_field() {
    let receivers = Receivers::start();
    let shop = receivers.shop();
    let mail = |field: &str, value: Value| {
        let mut channel = receivers.mail_channel("tls");
        channel["mail"][field] = value;
        channel
    };
    for (channel, field) in [
        (json!({"kind": "pager"}), "kind"),
        (json!({"kind": "slack"}), "url"),
        (json!({"kind": "webhook", "url": receivers.origin()}), "secret"),
        (json!({"kind": "wecom", "url": receivers.origin(), "secret": "x"}), "secret"),
        (json!({"kind": "dingtalk", "url": receivers.origin(), "pause": "1s"}), "pause"),
        (json!({"kind": "mail"}), "mail.host"),
        (mail("to", json!([])), "mail.to"),
        (mail("to", json!(["a@example.com\r\nBcc: b@example.com"])), "mail.to"),
        (mail("from", json!("nobody")), "mail.from"),
        (mail("security", json!("none")), "mail.security"),
    ] {
        let refusal = shop.send("PUT", "/channels/x", &channel).refused(400);
        assert!(refusal.starts_with(&format!("{field}:")), "{channel}: {refusal}");
    }
}
