//! A run's subtasks as a spreadsheet, and its log as a file.

use fanfold_model::{AuditEntry, limits};

use crate::support::*;

fn file(shop: &Shop, path: String) -> Vec<String> {
    let reply = shop.send("GET", &path, "");
    assert_eq!(reply.status, 200, "{}", reply.text);
    assert!(reply.headers["content-disposition"].to_str().unwrap().starts_with("attachment"));
    reply.text.trim_start_matches('\u{feff}').lines().map(str::to_owned).collect()
}

fn labelled(key: &str, value: &str) -> Step {
    SpawnLabelled(key.to_owned(), value.to_owned())
}

#[test]
fn each_label_has_a_column_and_no_text_becomes_a_formula_or_a_number() {
    let (shop, _worker) = Shop::staffed();
    let labels = [("户名", "张三, \"丰\""), ("account", "6222020200112233445"), ("@key", ""), ("state", "=1+1")];
    let spawns = labels.map(|(key, value)| labelled(key, value));
    let id = shop.launch(Script::root(spawns).each([Return("\"=2+2\"".into())]), json!({"mode": "map"}));
    shop.ends(id, RunState::Succeeded);

    let lines = file(&shop, format!("/runs/{id}/subtasks.csv"));
    let header = r#""number","name","state","'@key","account","label=state","户名","result","error","attempts","#;
    assert!(lines[0].starts_with(header), "{}", lines[0]);
    let cells = [
        r#""","","","张三, ""丰""""#,
        "\"\",\"6222020200112233445\t\",\"\",\"\"",
        r#""","","","""#,
        r#""","","'=1+1","""#,
    ];
    for ((line, cells), number) in lines[1..].iter().zip(cells).zip(1..) {
        assert!(line.starts_with(&format!(r#"{number},"subtask","succeeded",{cells},"'=2+2","",1,"#)), "{line}");
    }
    assert_eq!(lines.len(), 5);
    let bytes = shop.request("GET", &format!("/runs/{id}/subtasks.csv")).send().unwrap().bytes().unwrap();
    assert!(bytes.starts_with(b"\xEF\xBB\xBF"));
}

#[test]
fn a_text_too_long_for_a_cell_goes_on_in_the_next_row() {
    let (shop, _worker) = Shop::staffed();
    let (start, end) = ("账".repeat(32_700), "=1+1");
    let script = Script::root([labelled("k", "v")]).each([Return(format!("\"{start}{end}\""))]);
    let id = shop.launch(script, json!({"mode": "map"}));
    shop.ends(id, RunState::Succeeded);
    let [_, first, further] = &file(&shop, format!("/runs/{id}/subtasks.csv"))[..] else { panic!("not three rows") };
    assert!(first.starts_with(&format!(r#"1,"subtask","succeeded","v","{start}","",1,"#)));
    assert_eq!(further, r#""","","","","'=1+1","","","","","","""#);
}

#[test]
fn keys_beyond_the_limit_share_a_column() {
    let (shop, _worker) = Shop::staffed();
    let spawns = (0..=limits::LABEL_COLUMNS).map(|number| labelled(&format!("k{number}"), "v"));
    let id = shop.launch(Script::root(spawns), json!({}));
    shop.ends(id, RunState::Succeeded);
    let lines = file(&shop, format!("/runs/{id}/subtasks.csv"));
    assert_mentions(&lines[0], &["\"k199\"", "\"other_labels\""]);
    assert_mentions(lines.last().unwrap(), &["\"k200=v\""]);
}

#[test]
fn a_file_holds_all_that_matches_and_is_audited() {
    let (shop, _worker) = Shop::staffed();
    let id = shop.orders(json!({"count": 5000, "fail": [10, 4999]}));
    shop.failure(id);
    let numbers = |query: &str| {
        let lines = file(&shop, format!("/runs/{id}/subtasks.csv?{query}"));
        Vec::from_iter(lines[1..].iter().map(|line| line.split(',').next().unwrap().parse::<u32>().unwrap()))
    };
    assert_eq!(numbers("limit=5"), Vec::from_iter(1..=5000));
    assert!(numbers("label=nobody").is_empty());
    assert_eq!(numbers("state=failed&label=CUS49"), [4999]);
    shop.send("GET", &format!("/runs/{id}/subtasks.csv?label_exact=x"), "").refused(400);

    assert_eq!(file(&shop, format!("/runs/{id}/logs.txt")).len() as u64, shop.run(id).logs.lines);
    let errors = file(&shop, format!("/runs/{id}/logs.txt?level=ERROR&q=id_10"));
    assert_eq!(errors.len(), 1);
    assert_mentions(&errors[0], &["Z ERROR #10/1 ", "divide by zero"]);

    let exports: Vec<AuditEntry> = shop.all("/audit", &[("action", "export")]);
    assert_eq!(Vec::from_iter(exports.iter().map(|entry| entry.run)), [Some(id); 5]);
    assert_eq!((&*exports[0].details["level"], &*exports[2].details["label"]), ("ERROR", "CUS49"));
}

#[test]
fn the_lines_of_one_message_are_indented() {
    let (shop, _worker) = Shop::staffed();
    let id = shop.launch(Script::root([LogError("closed\nat Bank.pay".into())]), json!({}));
    shop.ends(id, RunState::Succeeded);
    let lines = file(&shop, format!("/runs/{id}/logs.txt"));
    assert!(lines[0].ends_with("ERROR root/1 closed") && lines[1] == "\tat Bank.pay", "{lines:?}");
}
