use std::{collections::BTreeMap, fs, path::Path};

use fanfold_model::{AppId, RunId, Serial};
use fanfold_search::{Index, Kind};
use proptest::prelude::*;
use tempfile::{TempDir, tempdir};

use crate::*;

const RUN: RunId = RunId(100);
const OTHER_RUN: RunId = RunId(200);

fn until(serial: Serial) -> BTreeMap<AppId, Serial> {
    [(1, serial)].into()
}

fn open(folder: &TempDir) -> Index {
    Index::open(folder.path(), "database").unwrap()
}

fn add(index: &Index, block: Serial, run: RunId, entries: &[&str]) {
    index.add(Kind::Labels, block, run, &column(entries)).unwrap();
}

fn nominated(index: &Index, words: &str) -> Vec<Serial> {
    index.nominate(Kind::Labels, None, &query(words)).unwrap().blocks
}

fn filled() -> (TempDir, Index) {
    let folder = tempdir().unwrap();
    let index = open(&folder);
    add(&index, 1, RUN, &["户名=张三丰|account=AC000000000012"]);
    add(&index, 2, OTHER_RUN, &["户名=李四|account=AC000000000345"]);
    index.add(Kind::Logs, 3, RUN, &column(&["ERROR 商户结算批次对账失败因为账户余额不足请人工处理"])).unwrap();
    index.commit(until(3)).unwrap();
    (folder, index)
}

#[test]
fn blocks_are_narrowed_by_words_kind_and_run() {
    let (_folder, index) = filled();
    for words in ["三丰", "张", "0012", "=张", "张 a"] {
        assert_eq!(nominated(&index, words), [1], "{words}");
    }
    assert_eq!(nominated(&index, "ac0000"), [1, 2]);
    assert_eq!(nominated(&index, "余额不足"), [0; 0]);
    assert_eq!(index.nominate(Kind::Logs, None, &query("余额不足 error")).unwrap().blocks, [3]);
    assert_eq!(index.nominate(Kind::Labels, Some(OTHER_RUN), &query("ac0000")).unwrap().blocks, [2]);
    let exact = query("").with_exact_label("account=AC000000000345").unwrap();
    assert_eq!(index.nominate(Kind::Labels, None, &exact).unwrap().blocks, [2]);
    for (words, blocks) in [("a", &[1, 2][..]), ("ac 12", &[1]), ("5", &[2]), ("T=", &[1, 2]), ("z", &[]), ("ca", &[])]
    {
        assert_eq!(nominated(&index, words), blocks, "{words}");
    }
    assert_eq!(index.nominate(Kind::Labels, None, &query("")), None);
}

#[test]
fn a_long_number_nominates_few_of_the_blocks_that_are_full_of_numbers() {
    let folder = tempdir().unwrap();
    let index = open(&folder);
    for block in 100..120 {
        let labels: Vec<Entry> = (0..1000).map(|n| vec![format!("order=id_{}", block * 1000 + n)]).collect();
        index.add(Kind::Labels, block, RUN, &column_of(&labels)).unwrap();
    }
    index.commit(until(119)).unwrap();
    assert_eq!(nominated(&index, "107654"), [107]);
}

#[test]
fn only_what_is_committed_shows_and_survives() {
    let (folder, index) = filled();
    add(&index, 4, RUN, &["户名=张飞"]);
    index.forget(Kind::Labels, OTHER_RUN).unwrap();
    let nominees = index.nominate(Kind::Labels, None, &query("户名")).unwrap();
    assert_eq!((nominees.blocks, nominees.indexed_until), (vec![1, 2], until(3)));
    drop(index);

    let index = open(&folder);
    assert_eq!((nominated(&index, "户名"), index.indexed_until()), (vec![1, 2], until(3)));
    assert_eq!(index.runs(Kind::Labels), [RUN, OTHER_RUN]);
    index.forget(Kind::Labels, OTHER_RUN).unwrap();
    index.commit(until(3)).unwrap();
    index.commit(until(9)).unwrap();
    drop(index);
    let index = open(&folder);
    assert_eq!((nominated(&index, "户名"), index.indexed_until()), (vec![1], until(9)));
    index.forget(Kind::Labels, RUN).unwrap();
    index.commit(until(9)).unwrap();
    assert_eq!((index.runs(Kind::Labels), index.runs(Kind::Logs)), (vec![], vec![RUN]));
}

#[test]
fn many_small_commits_are_merged_and_keep_their_progress() {
    let folder = tempdir().unwrap();
    let index = open(&folder);
    for block in 1..=24 {
        add(&index, block, RUN, &["city=Oslo"]);
        index.commit(until(block)).unwrap();
    }
    assert!(files_ending(folder.path(), "idx").len() < 8);
    drop(index);
    let index = open(&folder);
    assert_eq!((nominated(&index, "oslo"), index.indexed_until()), ((1..=24).collect(), until(24)));
}

fn files_ending(folder: &Path, ending: &str) -> Vec<std::path::PathBuf> {
    let files = fs::read_dir(folder).unwrap().map(|file| file.unwrap().path());
    files.filter(|file| file.to_string_lossy().ends_with(ending)).collect()
}

fn assert_afresh_and_usable(index: &Index) {
    assert_eq!((nominated(index, "户名"), index.indexed_until()), (vec![], BTreeMap::new()));
    add(index, 7, RUN, &["户名=王五"]);
    index.commit(until(7)).unwrap();
    assert_eq!((nominated(index, "户名"), index.indexed_until()), (vec![7], until(7)));
}

#[test]
fn a_damaged_or_foreign_index_starts_afresh() {
    type Damage = fn(&mut Vec<u8>);
    let damages: [(&str, Damage); 4] = [
        ("meta.json", |bytes| bytes.truncate(20)),
        ("meta.json", |bytes| {
            *bytes = str::from_utf8(bytes).unwrap().replace(r#"\"format\":"#, r#"\"format\":9"#).into()
        }),
        ("term", Vec::clear),
        ("idx", |bytes| bytes[10] ^= 1),
    ];
    for (ending, damage) in damages {
        let (folder, _) = filled();
        let file = &files_ending(folder.path(), ending)[0];
        let mut bytes = fs::read(file).unwrap();
        damage(&mut bytes);
        fs::write(file, bytes).unwrap();
        assert_afresh_and_usable(&open(&folder));
    }
    let (folder, _) = filled();
    assert_afresh_and_usable(&Index::open(folder.path(), "another database").unwrap());
}

#[test]
fn a_folder_deleted_in_use_never_claims_blocks_that_went_with_it() {
    for is_found_by_forgetting in [false, true] {
        let (folder, index) = filled();
        add(&index, 4, RUN, &["户名=张飞"]);
        // Unlike deleting file by file, this cannot race with the writer's thread.
        let bin = tempdir().unwrap();
        fs::rename(folder.path(), bin.path().join("index")).unwrap();
        assert_eq!(index.indexed_until(), BTreeMap::new());
        assert_eq!(nominated(&index, "三丰"), [1]);
        if is_found_by_forgetting {
            assert!(index.forget(Kind::Labels, OTHER_RUN).is_err());
        } else {
            assert!(index.commit(until(4)).is_err());
        }
        assert_afresh_and_usable(&index);
    }
}

proptest! {
    #![proptest_config(seeded(8))]

    #[test]
    fn no_block_with_a_match_is_left_out(
        blocks in prop::collection::vec(random_entries(), 40),
        queries in prop::collection::vec(prop::collection::vec(random_text(1..5), 1..3), 300),
    ) {
        let folder = tempdir().unwrap();
        let index = open(&folder);
        let columns: Vec<Vec<u8>> = blocks.iter().map(|entries| column_of(entries)).collect();
        (0..).zip(&columns).for_each(|(block, column)| index.add(Kind::Logs, block, RUN, column).unwrap());
        index.commit(until(39)).unwrap();
        let mut checked = 0;
        for words in &queries {
            let query = phrases(words);
            let nominees = index.nominate(Kind::Logs, Some(RUN), &query).unwrap();
            for (block, _) in (0..).zip(&columns).filter(|(_, column)| !query.matches(column).is_empty()) {
                prop_assert!(nominees.blocks.contains(&block), "{words:?} in {:?}", blocks[block as usize]);
                checked += 1;
            }
        }
        prop_assert!(checked > 100);
    }
}
