//! The documents of the index, one for each block, and one commit's view of them.

use std::collections::BTreeMap;

use fanfold_model::{AppId, RunId, Serial};
use tantivy::{
    Searcher, TantivyDocument, Term,
    query::{BooleanQuery, EnableScoring, Query, TermQuery},
    schema::{FAST, Field, IndexRecordOption, NumericOptions, Schema},
};

use crate::{
    Kind,
    grams::{Gram, UNREADABLE},
};

const BLOCK_NAME: &str = "block";
const RUN_NAME: &str = "run";
// In the order in which `schema` adds them.
const BLOCK: Field = Field::from_field_id(0);
const RUN: Field = Field::from_field_id(1);
const LABEL_GRAMS: Field = Field::from_field_id(2);
const LOG_GRAMS: Field = Field::from_field_id(3);

pub fn schema() -> Schema {
    let terms_only = || NumericOptions::default().set_indexed();
    let mut schema = Schema::builder();
    schema.add_i64_field(BLOCK_NAME, FAST);
    schema.add_i64_field(RUN_NAME, terms_only().set_fast());
    schema.add_u64_field("label_grams", terms_only());
    schema.add_u64_field("log_grams", terms_only());
    schema.build()
}

pub fn document(kind: Kind, block: Serial, run: RunId, grams: impl IntoIterator<Item = Gram>) -> TantivyDocument {
    let mut document = TantivyDocument::new();
    document.add_i64(BLOCK, block);
    document.add_i64(RUN, run_key(kind, run));
    grams.into_iter().for_each(|gram| document.add_u64(grams_field(kind), gram));
    document
}

/// A run's logs may be deleted before its labels, so the two have different keys.
fn run_key(kind: Kind, run: RunId) -> i64 {
    if kind == Kind::Logs { !run.0 } else { run.0 }
}

/// `None` for a key of the other kind.
fn run_of_key(kind: Kind, key: i64) -> Option<RunId> {
    Some(RunId(if kind == Kind::Logs { !key } else { key })).filter(|run| run.0 >= 0)
}

pub fn run_term(kind: Kind, run: RunId) -> Term {
    Term::from_field_i64(RUN, run_key(kind, run))
}

fn grams_field(kind: Kind) -> Field {
    match kind {
        Kind::Labels => LABEL_GRAMS,
        Kind::Logs => LOG_GRAMS,
    }
}

pub struct Snapshot {
    pub searcher: Searcher,
    pub indexed_until: BTreeMap<AppId, Serial>,
}

impl Snapshot {
    /// The runs that have a block of `kind`, ascending.
    pub fn runs(&self, kind: Kind) -> tantivy::Result<Vec<RunId>> {
        let mut runs = Vec::new();
        for segment in self.searcher.segment_readers() {
            let keys = segment.fast_fields().i64(RUN_NAME)?;
            runs.extend(
                segment
                    .doc_ids_alive()
                    .filter_map(|document| keys.first(document))
                    .filter_map(|key| run_of_key(kind, key)),
            );
        }
        runs.sort_unstable();
        runs.dedup();
        Ok(runs)
    }

    /// The blocks that hold all of `grams` or could not be read, ascending.
    pub fn blocks_with(&self, kind: Kind, run: Option<RunId>, grams: &[Gram]) -> tantivy::Result<Vec<Serial>> {
        let with_all = |grams: &[Gram]| -> Box<dyn Query> {
            let terms = grams
                .iter()
                .map(|gram| Term::from_field_u64(grams_field(kind), *gram))
                .chain(run.map(|run| run_term(kind, run)));
            let terms = terms.map(|term| Box::new(TermQuery::new(term, IndexRecordOption::Basic)) as Box<dyn Query>);
            Box::new(BooleanQuery::intersection(terms.collect()))
        };
        let wanted = BooleanQuery::union(vec![with_all(grams), with_all(&[UNREADABLE])]);
        let weight = wanted.weight(EnableScoring::disabled_from_searcher(&self.searcher))?;

        let mut blocks = Vec::new();
        for segment in self.searcher.segment_readers() {
            let serials = segment.fast_fields().i64(BLOCK_NAME)?;
            weight.for_each_no_score(segment, &mut |documents| {
                let alive = documents.iter().filter(|document| !segment.is_deleted(**document));
                blocks.extend(alive.filter_map(|document| serials.first(*document)));
            })?;
        }
        blocks.sort_unstable();
        blocks.dedup();
        Ok(blocks)
    }
}
