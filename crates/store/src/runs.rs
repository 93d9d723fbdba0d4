use std::collections::{BTreeMap, HashMap};

use chrono::NaiveDate;
use fanfold_engine::RunRecord;
use fanfold_model::{AppId, Json, Kind, LastRun, Millis, RunId, RunState, TaskNumber, next_serial, time_of};
use sea_orm::{
    ColumnTrait, ConnectionTrait, EntityTrait, ExprTrait, QueryFilter, QueryOrder, QuerySelect, QueryTrait, Select,
    sea_query::{Asterisk, Expr, Query, SelectStatement},
};

use crate::{
    Result, Store,
    entities::{
        checkpoint,
        run::{self, Column},
    },
    error::OrDamaged,
    rows::{self, without_nul},
    upsert::ROWS_PER_STATEMENT,
};

/// An application, its job, and an idempotency key.
pub(crate) type JobKey = (AppId, String, String);

/// The run of a [`JobKey`]. Asked for an equal key, PostgreSQL would read all runs of a job that its statistics do not
/// know yet. The first key from there on it can only find in the unique index.
const RUN_WITH_KEY: &str = "(
    SELECT CASE WHEN (app_id, job, idempotency_key) = (column2, column3, column4) THEN id END FROM runs
    WHERE idempotency_key IS NOT NULL AND (app_id, job, idempotency_key) >= (column2, column3, column4)
    ORDER BY app_id, job, idempotency_key LIMIT 1)";

#[derive(Clone, Debug, Default)]
pub struct RunFilter {
    pub apps: Vec<AppId>,
    /// A job's name or a workflow's key.
    pub job: Option<String>,
    pub kind: Option<Kind>,
    /// Leave out the runs of nodes.
    pub standalone: bool,
    /// Empty means any.
    pub states: Vec<RunState>,
    pub business_date: Option<NaiveDate>,
    pub from: Option<Millis>,
    pub to: Option<Millis>,
    /// Only runs older than this one.
    pub before: Option<RunId>,
}

impl RunFilter {
    pub fn of_job(app: AppId, job: &str) -> Self {
        Self { apps: vec![app], job: Some(job.to_owned()), ..Self::default() }
    }

    /// Only runs that were created before `time`, by the quick way: a few that are just that old may be left out.
    #[must_use]
    pub fn older_than(self, time: Millis) -> Self {
        Self { before: Some(RunId(first_id_at(time))), ..self }
    }

    #[must_use]
    pub fn in_state(self, state: RunState) -> Self {
        Self { states: vec![state], ..self }
    }

    pub(crate) fn select(&self) -> Select<run::Entity> {
        // Nearly all runs succeed, so any other state is the narrowest way in, and several applications are the
        // widest. Adding 0 keeps the planner off the application's indexes.
        let by_state = !self.states.is_empty() && !self.states.contains(&RunState::Succeeded);
        let by_app = !by_state && (self.job.is_some() || (self.apps.len() == 1 && self.kind != Some(Kind::Workflow)));
        let app = if by_app { Expr::col(Column::AppId) } else { Expr::col(Column::AppId).add(0) };
        let states = (!self.states.is_empty()).then(|| self.states.iter().map(|state| state.as_str()));
        let state = if by_app { Expr::cust("state || ''") } else { Expr::col(Column::State) };
        run::Entity::find()
            .filter(app.is_in(self.apps.iter().map(|app| i64::from(*app))))
            .apply_if(self.job.as_deref(), |select, job| select.filter(Column::Job.eq(without_nul(job))))
            .apply_if(self.kind, |select, kind| match kind {
                Kind::Workflow => select.filter(Expr::col(Column::IsWorkflow)),
                Kind::Job => select.filter(Expr::col(Column::IsWorkflow).not()),
            })
            .apply_if(self.standalone.then_some(Column::Inputs), |select, inputs| select.filter(inputs.is_null()))
            .apply_if(states, |select, states| select.filter(state.is_in(states)))
            .apply_if(self.business_date, |select, date| select.filter(Column::BusinessDate.eq(date.to_string())))
            // An id is never earlier than its run, which lets an index stop the search.
            .apply_if(self.from, |select, from| select.filter(Column::Id.gte(first_id_at(from))))
            .apply_if(self.from, |select, from| select.filter(Column::CreatedAt.gte(from)))
            .apply_if(self.to, |select, to| select.filter(Column::CreatedAt.lt(to)))
            .apply_if(self.before, |select, before| select.filter(Column::Id.lt(before.0)))
    }

    fn newest_first(&self) -> Select<run::Entity> {
        self.select().order_by_desc(Column::Id)
    }
}

pub(crate) fn first_id_at(time: Millis) -> i64 {
    const YEAR_2090: Millis = 3_786_912_000_000;
    next_serial(0, -1, Ord::min(time, YEAR_2090))
}

impl Store {
    pub(crate) async fn read_runs(&self, found: Select<run::Entity>) -> Result<Vec<RunRecord>> {
        let mut runs = Vec::new();
        'rows: for mut row in found.all(&self.readers).await? {
            for (task, value) in [(rows::PARAMS_APART, &mut row.params), (rows::INPUTS_APART, &mut row.inputs)] {
                if value.as_deref() == Some("") {
                    // Without it the run has just been deleted.
                    let Some(apart) = checkpoint::Entity::find_by_id((row.id, task)).one(&self.readers).await? else {
                        continue 'rows;
                    };
                    *value = Some(apart.value);
                }
            }
            runs.push(rows::run(row)?);
        }
        Ok(runs)
    }

    pub async fn run(&self, id: RunId) -> Result<Option<RunRecord>> {
        Ok(self.read_runs(run::Entity::find_by_id(id.0)).await?.pop())
    }

    pub async fn run_with_key(&self, app: AppId, job: &str, key: &str) -> Result<Option<RunId>> {
        self.idempotency_keys.get((app, job.to_owned(), key.to_owned()), |keys| self.runs_with_keys(keys)).await
    }

    async fn runs_with_keys(&self, keys: Vec<JobKey>) -> Result<HashMap<JobKey, RunId>> {
        let mut found = HashMap::new();
        for keys in keys.chunks(ROWS_PER_STATEMENT) {
            let row =
                |(place, (app, job, key)): (i64, &JobKey)| (place, i64::from(*app), without_nul(job), key.clone());
            let mut runs = Query::select();
            runs.exprs(["column1", RUN_WITH_KEY].map(Expr::cust));
            for row in self.readers.query_all(runs.from_values((0..).zip(keys).map(row), "wanted")).await? {
                let (place, run): (i64, Option<i64>) = row.try_get_many_by_index()?;
                found.extend(keys.get(place as usize).cloned().zip(run.map(RunId)));
            }
        }
        Ok(found)
    }

    /// Newest first.
    pub async fn runs(&self, filter: &RunFilter, limit: usize) -> Result<Vec<RunRecord>> {
        self.read_runs(filter.newest_first().limit(limit as u64)).await
    }

    /// Newest first, after the first `skipped`.
    pub async fn run_ids(&self, filter: &RunFilter, skipped: u64, limit: u64) -> Result<Vec<RunId>> {
        let found = filter.newest_first().select_only().column(Column::Id).offset(skipped).limit(limit);
        Ok(found.into_tuple().all(&self.readers).await?.into_iter().map(RunId).collect())
    }

    /// Counts no further than `most`.
    pub async fn count_runs(&self, filter: &RunFilter, most: u64) -> Result<u64> {
        self.count_rows(filter.select().select_only().column(Column::Id).limit(most).into_query()).await
    }

    pub(crate) async fn count_rows(&self, some: SelectStatement) -> Result<u64> {
        let count = Query::select().expr(Expr::col(Asterisk).count()).from_subquery(some, "some_rows").take();
        let row = self.readers.query_one(&count).await?;
        Ok(row.map_or(Ok(0), |row| row.try_get_by_index::<i64>(0))?.unsigned_abs())
    }

    pub async fn last_run(&self, app: AppId, job: &str) -> Result<Option<LastRun>> {
        let found = RunFilter::of_job(app, job).newest_first().select_only();
        let row = found.columns([Column::Id, Column::State, Column::CreatedAt]).into_tuple().one(&self.readers).await?;
        let read = |(id, state, created_at): (i64, String, Millis)| {
            Ok(LastRun {
                id: RunId(id),
                state: state.parse().ok().or_damaged("record", id)?,
                created_at: time_of(created_at),
            })
        };
        row.map(read).transpose()
    }

    pub async fn job_of(&self, run: RunId) -> Result<Option<String>> {
        Ok(run::Entity::find_by_id(run.0).select_only().column(Column::Job).into_tuple().one(&self.readers).await?)
    }

    /// In any order.
    pub async fn runs_by_id(&self, ids: &[RunId]) -> Result<Vec<RunRecord>> {
        let mut runs = Vec::with_capacity(ids.len());
        for ids in ids.chunks(ROWS_PER_STATEMENT) {
            let found = run::Entity::find().filter(Column::Id.is_in(ids.iter().map(|id| id.0)));
            runs.extend(self.read_runs(found).await?);
        }
        Ok(runs)
    }

    pub async fn checkpoint(&self, run: RunId, task: TaskNumber) -> Result<Option<Json>> {
        Ok(self.checkpoints(run, &[task as usize]).await?.into_values().next())
    }

    /// For a workflow run these are the results of its nodes, by place.
    pub async fn checkpoints(&self, run: RunId, tasks: &[usize]) -> Result<BTreeMap<usize, Json>> {
        let mut values = BTreeMap::new();
        for tasks in tasks.chunks(ROWS_PER_STATEMENT) {
            let found = checkpoint::Entity::find()
                .filter(checkpoint::Column::RunId.eq(run.0))
                .filter(checkpoint::Column::Task.is_in(tasks.iter().map(|task| *task as i64)));
            for row in found.all(&self.readers).await? {
                values.insert(row.task as usize, Json::parse(&row.value).ok().or_damaged("checkpoint", run.0)?);
            }
        }
        Ok(values)
    }
}
