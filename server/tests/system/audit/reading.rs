//! Filters, pages and the export.

use super::*;

/// Entries of two applications and of the namespace, many enough for several pages of an export.
fn busy_shop() -> Shop {
    let shop = Shop::start();
    shop.add_app("bank");
    shop.sql(
        "WITH RECURSIVE numbers(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < 2500)
         INSERT INTO audit_entries SELECT CAST(n AS bigint) * 4194304 + n % 3, n % 3, 'default', 1735689600000 + n,
             'user' || n % 5, 'user', CASE WHEN n % 7 = 0 THEN 'change' ELSE 'trigger' END,
             CASE WHEN n % 3 = 0 THEN 'calendar' ELSE 'job' END, 'name' || n % 11, NULL, '{}', '' FROM numbers",
    );
    shop
}

#[test]
fn every_combination_of_filters_gives_what_a_plain_scan_does() {
    type Holds = fn(&AuditEntry) -> bool;
    let filters: [((&str, &str), Holds); 9] = [
        (("app", "bank"), |entry| entry.app.as_deref() == Some("bank")),
        (("actor", "user2"), |entry| entry.actor == "user2"),
        (("name", "name4"), |entry| entry.name == "name4"),
        (("from", "2025-01-01T00:00:00.500Z"), |entry| entry.time.timestamp_millis() >= 1_735_689_600_500),
        (("to", "2025-01-01T00:00:01Z"), |entry| entry.time.timestamp_millis() < 1_735_689_601_000),
        (("action", "change"), |entry| entry.action.as_str() == "change"),
        (("action", "trigger"), |entry| entry.action.as_str() == "trigger"),
        (("subject", "calendar"), |entry| entry.subject.as_str() == "calendar"),
        (("subject", "job"), |entry| entry.subject.as_str() == "job"),
    ];
    let shop = busy_shop();
    let all = shop.trail(&[]);
    assert!(all.len() == 2502 && all.is_sorted_by(|older, newer| older.id < newer.id));
    for (first, second) in filters.iter().flat_map(|first| filters.iter().map(move |second| (first, second))) {
        let query = match first.0.0.cmp(second.0.0) {
            std::cmp::Ordering::Less => vec![first.0, second.0],
            _ if first.0 == second.0 => vec![first.0],
            _ => continue,
        };
        let expected = Vec::from_iter(all.iter().filter(|entry| first.1(entry) && second.1(entry)).cloned());
        assert!(shop.trail(&query) == expected, "{query:?}");
        assert_eq!(shop.page::<AuditEntry>("/audit", &query).total, Some(expected.len() as u64), "{query:?}");
    }
    assert_mentions(&shop.send("GET", "/audit?cursor=later", "").refused(400), &["cursor"]);
    assert_mentions(&shop.send("GET", "/audit.csv?action=fly", "").refused(400), &["action", "trigger"]);
}

#[test]
fn a_rare_filter_beside_a_very_common_one_finds_all_that_both_match() {
    let shop = Shop::start();
    shop.add_app("bank");
    shop.sql(
        "WITH RECURSIVE numbers(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < 12000)
         INSERT INTO audit_entries SELECT CAST(n AS bigint) * 4194304, CASE WHEN n % 4000 = 0 THEN 2 ELSE 1 END, '',
             1735689600000 + n, CASE WHEN n % 3000 = 0 THEN 'mei' ELSE 'ci' END, 'user', 'trigger', 'job', 'poll', NULL,
             '{}', '' FROM numbers",
    );
    for (query, count) in [
        ([("name", "poll"), ("actor", "mei")], 4),
        ([("name", "poll"), ("app", "bank")], 3),
        ([("actor", "ci"), ("app", "bank")], 2),
        ([("name", "poll"), ("subject", "application")], 0),
    ] {
        let page = shop.page::<AuditEntry>("/audit", &query);
        assert_eq!((page.items.len() as u64, page.total), (count, Some(count)), "{query:?}");
    }
}

#[test]
fn the_export_is_whole_safe_for_a_spreadsheet_and_itself_recorded() {
    let shop = busy_shop();
    shop.save_job("0012?reason=%3D1%2B1", json!({"handler": "a"}));
    shop.save_job("对账?reason=6222020200112233445", json!({"handler": "a"}));
    let file = shop.request("GET", "/audit.csv?reason=年审").send().unwrap();
    assert_eq!(file.headers()["content-type"], "text/csv; charset=utf-8");
    assert!(file.headers()["content-disposition"].to_str().unwrap().starts_with("attachment; filename=\"audit.csv\""));
    let text = String::from_utf8(file.bytes().unwrap().into()).unwrap();
    let lines = Vec::from_iter(text.split_terminator("\r\n"));
    assert_eq!(lines.len(), 1 + 2505);
    assert!(lines[0].starts_with("\u{feff}\"time\",\"actor\","));
    let newest = lines[1..4].join("\n");
    assert_mentions(&newest, &[r#""export","audit_trail""#, "年审", "\"对账\"", "\"6222020200112233445\t\""]);
    assert_mentions(&newest, &["\"0012\t\"", "\"'=1+1\""]);
}
