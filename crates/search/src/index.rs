//! The index as its users see it: one writer, any number of readers, and recovery from every failure.

use std::{
    collections::BTreeMap,
    panic::{AssertUnwindSafe, catch_unwind},
    path::{Path, PathBuf},
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
};

use fanfold_model::{AppId, RunId, Serial};
use parking_lot::{Mutex, RwLock};

use crate::{
    Query,
    folder::{Folder, holds_index},
    grams,
    snapshot::{Snapshot, document},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Labels,
    Logs,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Nominees {
    /// Ascending. Every indexed block with a match is among them.
    pub blocks: Vec<Serial>,
    /// How far the same commit had got. Later blocks must be scanned.
    pub indexed_until: BTreeMap<AppId, Serial>,
}

#[derive(Debug, thiserror::Error)]
pub enum IndexError {
    #[error("the search index was deleted or damaged")]
    Damaged,
    #[error("the search index is of another version or database")]
    Foreign,
    #[error("the search index failed: {0}")]
    Tantivy(#[from] tantivy::TantivyError),
    #[error("the search index's folder cannot be used: {0}")]
    Io(#[from] std::io::Error),
    #[error("the search index's progress cannot be read: {0}")]
    Stamp(#[from] serde_json::Error),
}

/// Says which blocks may hold a match. Every call blocks, and searches never wait for a write.
///
/// One caller adds, forgets and commits. After any error whatever was not committed is gone, perhaps with all the rest, and
/// that caller goes on from [`Index::indexed_until`].
pub struct Index {
    path: PathBuf,
    database_id: String,
    /// This and the snapshot are `None` while the folder cannot be opened.
    folder: Mutex<Option<Folder>>,
    snapshot: RwLock<Option<Arc<Snapshot>>>,
    /// A search found damage. Only a write may start afresh, since the writer must hear of it.
    is_damaged: AtomicBool,
}

impl Index {
    /// Starts afresh if the index is missing, damaged, of another format or of another database.
    pub fn open(folder: &Path, database_id: &str) -> Result<Self, IndexError> {
        let (opened, snapshot) = Folder::open(folder, database_id)?;
        Ok(Self {
            path: folder.to_owned(),
            database_id: database_id.to_owned(),
            folder: Mutex::new(Some(opened)),
            snapshot: RwLock::new(Some(Arc::new(snapshot))),
            is_damaged: AtomicBool::new(false),
        })
    }

    /// As of the last commit, or empty if the index has been lost since.
    pub fn indexed_until(&self) -> BTreeMap<AppId, Serial> {
        let snapshot = self.snapshot.read().clone().filter(|_| !self.is_lost());
        snapshot.map(|snapshot| snapshot.indexed_until.clone()).unwrap_or_default()
    }

    pub fn add(&self, kind: Kind, block: Serial, run: RunId, column: &[u8]) -> Result<(), IndexError> {
        let document = document(kind, block, run, grams::of_column(column));
        self.write(|folder| folder.add(document))
    }

    /// Adds a block that could not be read. Every search nominates it, and so learns of the damage.
    pub fn add_unreadable(&self, kind: Kind, block: Serial, run: RunId) -> Result<(), IndexError> {
        self.write(|folder| folder.add(document(kind, block, run, [grams::UNREADABLE])))
    }

    /// Drops the blocks of `kind` of `run` that have been added so far, from the next commit on.
    pub fn forget(&self, kind: Kind, run: RunId) -> Result<(), IndexError> {
        self.write(|folder| folder.forget(kind, run))
    }

    /// Makes the changes durable and visible, together with how far each application has been indexed.
    pub fn commit(&self, indexed_until: BTreeMap<AppId, Serial>) -> Result<(), IndexError> {
        self.write(|folder| {
            if let Some(snapshot) = folder.commit(indexed_until)? {
                self.publish(Some(snapshot));
            }
            Ok(())
        })
    }

    /// `None` if the query is empty or the index fails: then every block must be scanned.
    pub fn nominate(&self, kind: Kind, run: Option<RunId>, query: &Query) -> Option<Nominees> {
        let grams = Some(grams::of_query(query)).filter(|grams| !grams.is_empty())?;
        self.read(|snapshot| {
            let blocks = snapshot.blocks_with(kind, run, &grams)?;
            Ok(Nominees { blocks, indexed_until: snapshot.indexed_until.clone() })
        })
    }

    /// The runs that have blocks of `kind` in the last commit, ascending. A damaged index has none.
    pub fn runs(&self, kind: Kind) -> Vec<RunId> {
        self.read(|snapshot| snapshot.runs(kind)).unwrap_or_default()
    }

    fn read<T>(&self, look: impl FnOnce(&Snapshot) -> tantivy::Result<T>) -> Option<T> {
        let snapshot = self.snapshot.read().clone().filter(|_| !self.is_damaged.load(Ordering::Relaxed))?;
        let note_damage = |error: &IndexError| {
            tracing::warn!(%error, "the search index cannot be read");
            self.is_damaged.store(true, Ordering::Relaxed);
        };
        guarded(|| Ok(look(&snapshot)?)).inspect_err(note_damage).ok()
    }

    fn is_lost(&self) -> bool {
        self.is_damaged.load(Ordering::Relaxed) || !holds_index(&self.path)
    }

    fn publish(&self, snapshot: Option<Snapshot>) {
        *self.snapshot.write() = snapshot.map(Arc::new);
    }

    fn write(&self, change: impl FnOnce(&mut Folder) -> Result<(), IndexError>) -> Result<(), IndexError> {
        let mut folder = self.folder.lock();
        let outcome = match folder.as_mut() {
            Some(open) if !self.is_lost() => guarded(|| change(open)),
            _ => Err(IndexError::Damaged),
        };
        let Err(error) = outcome else { return Ok(()) };

        // The old writer must let go of its lock and files first.
        let was_open = folder.take().is_some();
        self.publish(None);
        let is_damaged =
            self.is_damaged.swap(false, Ordering::Relaxed) || (was_open && matches!(error, IndexError::Damaged));
        let reopen = if is_damaged { Folder::afresh } else { Folder::open };
        let (reopened, snapshot) = reopen(&self.path, &self.database_id)?;
        *folder = Some(reopened);
        self.publish(Some(snapshot));
        Err(error)
    }
}

/// tantivy may panic on a file that has been damaged since it was checked.
fn guarded<T>(call: impl FnOnce() -> Result<T, IndexError>) -> Result<T, IndexError> {
    catch_unwind(AssertUnwindSafe(call)).unwrap_or(Err(IndexError::Damaged))
}
