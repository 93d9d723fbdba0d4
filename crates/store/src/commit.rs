//! Writing an owner's batch, all or nothing.

use std::{collections::BTreeMap, sync::Arc};

use fanfold_engine::{AppRecord, Batch, RunRecord};
use fanfold_model::AppId;
use sea_orm::{ColumnTrait, EntityTrait, QueryFilter, QueryTrait, sea_query::Expr};

use crate::{Backend, Result, Store, activity, alerts, audit, entities::*, postgres_commits, rows, writes::Writes};

impl Store {
    /// Returns once the batch is on disk. After an error it may or may not be.
    /// In a cluster it is written only if the application is still at `epoch`.
    pub async fn commit(&self, app: AppId, epoch: Option<i64>, batch: &Batch) -> Result<()> {
        let mut writes = Writes::new(self.writer.get_database_backend());
        write_application(&mut writes, app, epoch, batch.app);
        write_jobs(&mut writes, app, batch);
        write_runs(&mut writes, app, batch);
        write_blocks(&mut writes, batch);
        writes.upsert(batch.audit.iter().map(audit::row), &[]);
        alerts::write(&mut writes, app, batch);
        match &self.backend {
            Backend::Sqlite { commits, .. } => commits.commit(writes.all).await?,
            Backend::Postgres { .. } => postgres_commits::commit(&self.writer, writes.all).await?,
        }
        // These are about to be assigned. Staged ones may have long to wait.
        for content in
            batch.contents.iter().filter(|content| batch.blocks.iter().any(|block| block.content == content.id))
        {
            self.contents.insert(content.id, Arc::new(content.subtasks.clone()));
        }
        Ok(())
    }
}

/// In a cluster this is the fence: it locks the row and checks its epoch.
fn write_application(writes: &mut Writes, app: AppId, epoch: Option<i64>, record: Option<AppRecord>) {
    use application::Column::*;
    let update = application::Entity::update_many().filter(Id.eq(i64::from(app)));
    let update = match (record, epoch) {
        (None, None) => return,
        (None, Some(epoch)) => update.col_expr(Epoch, Expr::value(epoch)),
        (Some(app), _) => update
            .col_expr(MaxRuns, Expr::value(app.max_runs.map(i64::from)))
            .col_expr(LastSerial, Expr::value(app.last_serial))
            .col_expr(LastWorker, Expr::value(i64::from(app.last_worker)))
            .col_expr(LastTickAt, Expr::value(app.last_tick.0))
            .col_expr(LastTickJob, Expr::value(app.last_tick.1)),
    };
    writes.push(&update.apply_if(epoch, |update, epoch| update.filter(Epoch.eq(epoch))));
}

fn write_jobs(writes: &mut Writes, app: AppId, batch: &Batch) {
    use job::Column::*;
    writes.upsert(batch.versions.iter().map(|version| rows::version_row(version)), &[]);
    let jobs = last_of_each(batch.jobs.iter().map(rows::job_row), |job| job.id);
    writes.upsert(jobs, &[VersionId, Deleted, TicksSince, Anchor, FailedRun, Failures]);

    let dates = last_of_each(batch.dates.iter(), |date| (date.job, date.date));
    let dates = |succeeded: bool| {
        let dates = dates.iter().filter(move |date| date.succeeded == succeeded);
        dates.map(move |date| job_date::Model { job_id: date.job, date: date.date.to_string(), succeeded })
    };
    // A date that has succeeded stays so.
    writes.upsert(dates(false), &[]);
    writes.upsert(dates(true), &[job_date::Column::Succeeded]);
    if batch.took_file {
        writes.delete::<file_part::Entity>(file_part::Column::AppId, &[app.into()]);
    }
}

fn write_runs(writes: &mut Writes, app: AppId, batch: &Batch) {
    let workers = batch.workers.iter().map(|worker| rows::worker_row(app, worker));
    writes.upsert(workers, &[worker::Column::Acked, worker::Column::Draining, worker::Column::Gone]);

    let checkpoints = batch.checkpoints.iter().map(|checkpoint| checkpoint::Model {
        run_id: checkpoint.run.0,
        task: checkpoint.task.into(),
        value: checkpoint.value.to_string(),
    });
    let mut checkpoints = last_of_each(checkpoints, |checkpoint| (checkpoint.run_id, checkpoint.task));
    let row = |run: &RunRecord| rows::run_row(run, batch.new_runs.binary_search(&run.id).is_ok(), &mut checkpoints);
    writes.upsert(batch.runs.iter().map(row), &[run::Column::State, run::Column::Detail, run::Column::Result]);
    writes.upsert(checkpoints, &[checkpoint::Column::Value]);
    writes.sum(&activity::rows(app, &batch.activity), &activity::COUNTERS);

    let forgotten = Vec::from_iter(batch.forgotten_runs.iter().map(|run| run.0));
    writes.upsert(forgotten.iter().map(|&run_id| purge::Model { run_id }), &[]);
    writes.delete::<block::Entity>(block::Column::RunId, &forgotten);
    writes.delete::<checkpoint::Entity>(checkpoint::Column::RunId, &forgotten);
    writes.delete::<run::Entity>(run::Column::Id, &forgotten);
}

fn write_blocks(writes: &mut Writes, batch: &Batch) {
    use block::Column::{Cancelled, Data, Failed, Running, Skipped, Succeeded, Waiting};
    use outcome::Column::{Bytes, FirstTask, LastTask};
    writes.upsert(batch.contents.iter().map(rows::content_row), &[]);
    writes.delete::<content::Entity>(content::Column::Id, &batch.discarded_contents);
    let blocks = batch.blocks.iter().map(rows::block_row);
    writes.upsert(blocks, &[Waiting, Running, Succeeded, Failed, Skipped, Cancelled, Data]);
    writes.upsert(batch.outcomes.iter().map(rows::outcome_row), &[FirstTask, LastTask, Bytes, outcome::Column::Data]);
    writes.upsert(batch.logs.iter().map(rows::log_row), &[]);
}

/// One statement must not write a row twice.
pub(crate) fn last_of_each<K: Ord, M>(rows: impl Iterator<Item = M>, key: impl Fn(&M) -> K) -> Vec<M> {
    rows.map(|row| (key(&row), row)).collect::<BTreeMap<_, _>>().into_values().collect()
}
