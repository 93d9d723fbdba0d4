//! A script's output as log lines.

use fanfold_model::{Level, Page, limits};

use super::*;

#[test]
fn any_output_becomes_lines_in_order_with_their_levels() {
    let (shop, _worker) = fleet();
    let source = r"echo 'ERROR no funds'; echo 'WARNING:root:slow' >&2; printf 'a\xff\x00b\r\n10%%\r'
        head -c 200000 /dev/zero | tr '\0' x; printf '\nno end'";
    let run = finish(&shop, &bash("single", source));
    let mut lines = shop.logs(run.id, &[]);
    let long = lines.remove(4).message;
    assert!(long.len() == limits::LOG_LINE_BYTES && long.ends_with("xx… [cut]"));
    let expected = [
        (Level::Error, "ERROR no funds"),
        (Level::Warn, "WARNING:root:slow"),
        (Level::Info, "a\u{fffd}\0b"),
        (Level::Info, "10%"),
        (Level::Info, "no end"),
    ];
    assert_eq!(Vec::from_iter(lines.iter().map(|line| (line.level, line.message.as_str()))), expected);
    assert_eq!((run.state, run.logs.cut), (RunState::Succeeded, 1));
}

#[test]
fn a_line_that_never_ends_is_cut_and_can_be_stopped() {
    let (shop, _worker) = fleet();
    let run = start(&shop, &bash("single", "tr '\\0' x < /dev/zero"));
    until("its beginning is logged", || shop.run(run).logs.cut == 1);
    shop.control(run, "stop", "");
    assert_eq!(shop.ended(run).state, RunState::Stopped);
    assert_eq!(shop.messages(run).iter().filter(|line| line.starts_with('x')).count(), 1);
}

#[test]
fn a_flood_is_bounded_and_keeps_its_errors_and_its_end() {
    let (shop, _worker) = fleet();
    let source = r"flood() { yes $(head -c 60000 /dev/zero | tr '\0' x) | head -$1; }
        flood 1200; echo 'ERROR late'; flood 5; seq 100";
    let run = finish(&shop, &bash("single", source));
    let most = (limits::SCRIPT_OUTPUT_BYTES / 60_000) as u64 + 110;
    assert!(run.state == RunState::Succeeded && run.logs.lines < most && run.logs.dropped >= 80, "{:?}", run.logs);
    let find = |query| -> Page<LogLine> { shop.page(&format!("/runs/{}/logs", run.id), query) };
    assert_eq!(find(&[("level", "ERROR")]).items[0].message, "ERROR late");
}
