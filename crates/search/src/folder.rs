//! The index on disk: opening it, checking it and writing to it.

use std::{collections::BTreeMap, fs, io::ErrorKind, path::Path};

use fanfold_model::{AppId, RunId, Serial};
use serde::{Deserialize, Serialize};
use tantivy::{
    IndexReader, IndexSettings, IndexWriter, ReloadPolicy, TantivyDocument,
    indexer::{IndexWriterOptions, LogMergePolicy},
};

use crate::{
    IndexError, Kind,
    snapshot::{Snapshot, run_term, schema},
};

/// Raise it when the schema, the grams or the folding change.
const FORMAT: u32 = 2;
/// A larger index has its checksums checked before the first write instead, so that opening stays quick.
const CHECKED_ON_OPENING_BYTES: u64 = 32 << 20;
/// tantivy bounds its queue by documents, and a document can be megabytes.
const MOST_QUEUED_TERMS: usize = 2_000_000;

/// The payload of every commit.
#[derive(Serialize, Deserialize)]
struct Stamp {
    format: u32,
    database_id: String,
    indexed_until: BTreeMap<AppId, Serial>,
}

pub struct Folder {
    index: tantivy::Index,
    stamp: Stamp,
    is_checked: bool,
    /// It holds threads and megabytes, so it lives only from a change to its commit.
    writer: Option<IndexWriter>,
    queued_terms: usize,
}

impl Folder {
    /// The index at `path` if it is sound and follows this database, or else a new one in its place.
    pub fn open(path: &Path, database_id: &str) -> Result<(Self, Snapshot), IndexError> {
        Self::existing(path, database_id).or_else(|reason| {
            if holds_index(path) {
                tracing::warn!(%reason, "the search index will be rebuilt");
            }
            Self::afresh(path, database_id)
        })
    }

    pub fn afresh(path: &Path, database_id: &str) -> Result<(Self, Snapshot), IndexError> {
        fs::remove_dir_all(path)
            .or_else(|error| if error.kind() == ErrorKind::NotFound { Ok(()) } else { Err(error) })?;
        // Its terms give away what logs and labels say.
        let mut folder = fs::DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut folder, 0o700);
        folder.recursive(true).create(path)?;
        let settings = IndexSettings { docstore_compress_dedicated_thread: false, ..IndexSettings::default() };
        let index = tantivy::Index::builder().schema(schema()).settings(settings).create_in_dir(path)?;
        let stamp = Stamp { format: FORMAT, database_id: database_id.to_owned(), indexed_until: BTreeMap::new() };
        Self { index, stamp, is_checked: true, writer: None, queued_terms: 0 }.with_snapshot()
    }

    fn existing(path: &Path, database_id: &str) -> Result<(Self, Snapshot), IndexError> {
        let index = tantivy::Index::open_in_dir(path)?;
        let Some(payload) = index.load_metas()?.payload else { return Self::afresh(path, database_id) };
        let stamp: Stamp = serde_json::from_str(&payload)?;
        if stamp.format != FORMAT || stamp.database_id != database_id || index.schema() != schema() {
            return Err(IndexError::Foreign);
        }
        let mut folder = Self { index, stamp, is_checked: false, writer: None, queued_terms: 0 };
        let bytes: u64 = fs::read_dir(path)?.filter_map(|file| Some(file.ok()?.metadata().ok()?.len())).sum();
        if bytes <= CHECKED_ON_OPENING_BYTES {
            folder.check()?;
        }
        folder.with_snapshot()
    }

    fn with_snapshot(self) -> Result<(Self, Snapshot), IndexError> {
        let snapshot = self.snapshot()?;
        Ok((self, snapshot))
    }

    fn snapshot(&self) -> Result<Snapshot, IndexError> {
        let reader: IndexReader = self.index.reader_builder().reload_policy(ReloadPolicy::Manual).try_into()?;
        Ok(Snapshot { searcher: reader.searcher(), indexed_until: self.stamp.indexed_until.clone() })
    }

    fn check(&mut self) -> Result<(), IndexError> {
        self.is_checked = self.is_checked || self.index.validate_checksum().is_ok_and(|damaged| damaged.is_empty());
        if self.is_checked { Ok(()) } else { Err(IndexError::Damaged) }
    }

    pub fn add(&mut self, document: TantivyDocument) -> Result<(), IndexError> {
        if self.queued_terms > MOST_QUEUED_TERMS {
            // This waits until the queue is written out, and commits nothing.
            self.writer()?.prepare_commit()?;
            self.queued_terms = 0;
        }
        self.queued_terms += document.len();
        self.writer()?.add_document(document)?;
        Ok(())
    }

    pub fn forget(&mut self, kind: Kind, run: RunId) -> Result<(), IndexError> {
        self.writer()?.delete_term(run_term(kind, run));
        Ok(())
    }

    pub fn commit(&mut self, indexed_until: BTreeMap<AppId, Serial>) -> Result<Option<Snapshot>, IndexError> {
        if self.writer.is_none() && indexed_until == self.stamp.indexed_until {
            return Ok(None);
        }
        self.stamp.indexed_until = indexed_until;
        let mut writer = self.take_writer()?;
        let mut commit = writer.prepare_commit()?;
        commit.set_payload(&serde_json::to_string(&self.stamp)?);
        commit.commit()?;
        writer.wait_merging_threads()?;
        self.queued_terms = 0;
        self.snapshot().map(Some)
    }

    fn writer(&mut self) -> Result<&mut IndexWriter, IndexError> {
        let writer = self.take_writer()?;
        Ok(self.writer.insert(writer))
    }

    fn take_writer(&mut self) -> Result<IndexWriter, IndexError> {
        if let Some(writer) = self.writer.take() {
            return Ok(writer);
        }
        self.check()?;
        let options = IndexWriterOptions::builder().num_worker_threads(1).num_merge_threads(1).build();
        let writer = self.index.writer_with_options(options)?;
        // The defaults suit small documents: with ours they would rewrite the whole index every few commits.
        let mut merging = LogMergePolicy::default();
        merging.set_min_layer_size(16);
        merging.set_level_log_size(2.0);
        merging.set_max_docs_before_merge(50_000);
        merging.set_del_docs_ratio_before_merge(0.4);
        writer.set_merge_policy(Box::new(merging));
        Ok(writer)
    }
}

pub fn holds_index(path: &Path) -> bool {
    path.join("meta.json").exists()
}
