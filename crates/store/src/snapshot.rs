//! Reading all that an engine starts from.

use std::collections::{HashMap, HashSet};

use fanfold_engine::{AppRecord, Batch, Failing, JobRecord, RunRecord, Snapshot, StagedContent, StoredRun};
use fanfold_model::{AppId, Millis, Mode, RunId, RunState, text};
use sea_orm::{ColumnTrait, EntityTrait, QueryFilter, QueryOrder, QuerySelect, QueryTrait};

use crate::{
    Result, RunFilter, Store, StoreError,
    entities::{application, block, content, job, job_version, worker},
    error::OrDamaged,
    rows,
};

impl Store {
    /// Only the application's owner writes these rows, and it is the one who asks, so they hold still.
    /// A run whose blocks are damaged is committed as failed at `now`, and left out.
    pub async fn snapshot(&self, app: AppId, epoch: Option<i64>, now: Millis) -> Result<Snapshot> {
        let row = application::Entity::find_by_id(i64::from(app)).one(&self.readers).await?;
        let row = row.or_damaged("application", app.into())?;
        let workers =
            worker::Entity::find().filter(worker::Column::AppId.eq(row.id)).filter(worker::Column::Gone.eq(false));
        let mut snapshot = Snapshot {
            app: AppRecord {
                id: app,
                last_serial: row.last_serial,
                last_worker: row.last_worker as u32,
                last_tick: (row.last_tick_at, row.last_tick_job),
                max_runs: row.max_runs.map(|limit| limit as u32),
            },
            calendars: Vec::from_iter(
                self.calendars(&row.namespace).await?.into_iter().map(|it| (it.name, it.calendar)),
            ),
            jobs: self.job_records(app).await?,
            workers: workers.all(&self.readers).await?.into_iter().map(rows::worker).collect::<Result<_>>()?,
            ..Snapshot::default()
        };
        (snapshot.rules, snapshot.marks) = self.rules_and_marks(app).await?;
        let waiting = snapshot.jobs.iter().filter(|job| job.version.config.wait_for_previous_date);
        snapshot.dates = self.dates_of(&Vec::from_iter(waiting.map(|job| job.id))).await?;
        let current: HashMap<_, _> = snapshot.jobs.iter().map(|job| (job.version.id, &job.version)).collect();
        let states = RunState::ALL.iter().copied().filter(|state| !state.has_ended()).collect();
        let live = RunFilter { apps: vec![app], states, ..RunFilter::default() };
        for record in self.read_runs(live.select()).await? {
            if let Some(version) = current.get(&record.version) {
                self.versions.insert(version.id, (*version).clone());
            }
            match self.stored_run(record.clone()).await {
                Err(error @ StoreError::Damaged { .. }) => {
                    snapshot.damaged.push(self.fail_damaged(record, &error, epoch, now).await?)
                }
                run => snapshot.runs.push(run?),
            }
        }
        Ok(snapshot)
    }

    /// Nobody can tell which of its subtasks have been done, so none of them may run again.
    async fn fail_damaged(
        &self,
        mut run: RunRecord,
        error: &StoreError,
        epoch: Option<i64>,
        now: Millis,
    ) -> Result<RunRecord> {
        let id = run.id;
        tracing::error!(run = %id, %error, "the run cannot go on");
        run.state = RunState::Failed;
        (run.detail.stopping, run.detail.paused, run.detail.finished_at) = (None, false, Some(now));
        run.detail.error = Some(text!(
            "{error}, so the run cannot go on. Its counts are the last that were known",
            "运行 {id} 的存储数据已损坏，无法继续。显示的数量是损坏前最后一次记录"
        ));
        self.commit(id.app(), epoch, &Batch { runs: vec![run.clone()], ..Batch::default() }).await?;
        Ok(run)
    }

    async fn job_records(&self, app: AppId) -> Result<Vec<JobRecord>> {
        let of_app = job::Entity::find().filter(job::Column::AppId.eq(i64::from(app)));
        let current = of_app.clone().select_only().column(job::Column::VersionId).into_query();
        let versions = job_version::Entity::find().filter(job_version::Column::Id.in_subquery(current));
        let (jobs, versions) = tokio::try_join!(of_app.all(&self.readers), versions.all(&self.readers))?;
        let mut versions: HashMap<_, _> = versions.into_iter().map(|row| (row.id, row)).collect();
        let record = |row: job::Model| {
            let version = rows::version(versions.remove(&row.version_id).or_damaged("job version", row.version_id)?)?;
            Ok(JobRecord {
                id: row.id,
                version,
                deleted: row.deleted,
                ticks_since: row.ticks_since,
                anchor: row.anchor,
                failing: row.failed_run.map(|run| Failing { run: RunId(run), in_a_row: row.failures as u32 }),
            })
        };
        jobs.into_iter().map(record).collect()
    }

    /// Adds to a run's record all else that an engine needs to work on it.
    pub async fn stored_run(&self, record: RunRecord) -> Result<StoredRun> {
        let version = self.version(record.version).await?;
        let work_version = match record.detail.work_version {
            Some(id) => Some(self.version(id).await?),
            None => None,
        };
        let mut run = StoredRun { record, version, work_version, blocks: Vec::new(), staged: Vec::new() };
        let (id, detail) = (run.record.id.0, &run.record.detail);
        if run.version.config.mode == Mode::Single {
            return Ok(run);
        }
        if detail.counts.total > 0 {
            let found = block::Entity::find().filter(block::Column::RunId.eq(id)).order_by_asc(block::Column::Id);
            run.blocks = found.all(&self.readers).await?.into_iter().map(rows::block).collect::<Result<_>>()?;
        }
        if detail.staged > 0 {
            use content::Column::{Bytes, Count, Id, Parent, RunId};
            let found = content::Entity::find().filter(RunId.eq(id)).order_by_asc(Id).select_only();
            let contents: Vec<(i64, i64, i64, i64)> =
                found.columns([Id, Parent, Count, Bytes]).into_tuple().all(&self.readers).await?;
            let active: HashSet<_> = run.blocks.iter().map(|block| block.content).collect();
            let staged =
                contents.into_iter().filter(|(id, ..)| !active.contains(id)).map(|(id, parent, count, bytes)| {
                    StagedContent { id, parent: parent as u32, count: count as u32, bytes: bytes as u32 }
                });
            run.staged = staged.collect();
        }
        Ok(run)
    }
}
