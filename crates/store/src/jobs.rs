use std::sync::Arc;

use fanfold_engine::{JobDate, JobVersion};
use fanfold_model::{AppId, Kind, Serial};
use quick_cache::{Weighter, sync::Cache};
use sea_orm::{
    ColumnTrait, EntityTrait, ExprTrait, PaginatorTrait, QueryFilter, QueryOrder, QuerySelect, Select,
    sea_query::{Expr, Func, LikeExpr},
};

use crate::{
    Result, Store,
    entities::{job, job_date, job_version},
    error::OrDamaged,
    rows,
};

#[derive(Clone)]
pub(crate) struct ByRoughSize;

impl Weighter<Serial, Arc<JobVersion>> for ByRoughSize {
    fn weight(&self, _: &Serial, version: &Arc<JobVersion>) -> u64 {
        let (config, nodes) = (&version.config, version.graph.iter().flat_map(|graph| graph.nodes()));
        let nodes =
            nodes.map(|node| size_of_val(node) + node.params.as_ref().map_or(0, |params| params.as_str().len()));
        let source = config.script.as_ref().map_or(0, |script| script.source.len());
        (2 * size_of::<JobVersion>() + config.params.as_str().len() + source + nodes.sum::<usize>()) as u64
    }
}

/// Every run that is shown needs its version.
pub(crate) type VersionCache = Cache<Serial, Arc<JobVersion>, ByRoughSize>;

pub(crate) fn version_cache() -> VersionCache {
    Cache::with_weighter(1024, 32 << 20, ByRoughSize)
}

pub struct JobFilter {
    pub apps: Vec<AppId>,
    pub kind: Kind,
    /// In any case.
    pub name_part: Option<String>,
    pub name: Option<String>,
}

impl JobFilter {
    fn select(&self) -> Select<job::Entity> {
        let mut select = job::Entity::find()
            .filter(job::Column::Deleted.eq(false))
            .filter(job::Column::IsWorkflow.eq(self.kind == Kind::Workflow))
            .filter(job::Column::AppId.is_in(self.apps.iter().map(|app| i64::from(*app))));
        if let Some(part) = &self.name_part {
            let literal =
                rows::without_nul(part).to_ascii_lowercase().replace('!', "!!").replace('%', "!%").replace('_', "!_");
            let pattern = LikeExpr::new(format!("{}%{literal}%", self.kind.key("").unwrap_or_default())).escape('!');
            select = select.filter(Func::lower(Expr::col(job::Column::Name)).like(pattern));
        }
        if let Some(name) = &self.name {
            // What cannot be a name has no key, and matches nothing.
            select = select.filter(job::Column::Name.is_in(self.kind.key(&rows::without_nul(name)).ok()));
        }
        select
    }
}

impl Store {
    /// The jobs after `after`, by application and name.
    pub async fn job_names(
        &self,
        filter: &JobFilter,
        after: Option<(AppId, &str)>,
        limit: usize,
    ) -> Result<Vec<(AppId, String)>> {
        use job::Column::{AppId as App, Name};
        let mut select = filter.select().select_only().columns([App, Name]).order_by_asc(App).order_by_asc(Name);
        if let Some((app, name)) = after {
            select = select
                .filter(App.gte(i64::from(app)))
                .filter(App.gt(i64::from(app)).or(Name.gt(rows::without_nul(name))));
        }
        let rows: Vec<(i64, String)> = select.limit(limit as u64).into_tuple().all(&self.readers).await?;
        Ok(rows.into_iter().map(|(app, name)| (app as AppId, name)).collect())
    }

    pub async fn count_jobs(&self, filter: &JobFilter) -> Result<u64> {
        Ok(filter.select().count(&self.readers).await?)
    }

    pub async fn version(&self, id: Serial) -> Result<Arc<JobVersion>> {
        if let Some(version) = self.versions.get(&id) {
            return Ok(version);
        }
        let row = job_version::Entity::find_by_id(id).one(&self.readers).await?;
        let version = rows::version(row.or_damaged("job version", id)?)?;
        self.versions.insert(id, version.clone());
        Ok(version)
    }

    /// Every business date that a job of this name has had a run for.
    pub async fn job_dates(&self, app: AppId, name: &str) -> Result<Vec<JobDate>> {
        let named = job::Entity::find()
            .filter(job::Column::AppId.eq(i64::from(app)))
            .filter(job::Column::Name.eq(rows::without_nul(name)));
        self.dates_of(&Vec::from_iter(named.one(&self.readers).await?.map(|job| job.id))).await
    }

    pub(crate) async fn dates_of(&self, jobs: &[Serial]) -> Result<Vec<JobDate>> {
        let mut dates = Vec::new();
        for jobs in jobs.chunks(crate::upsert::ROWS_PER_STATEMENT) {
            for row in job_date::Entity::find()
                .filter(job_date::Column::JobId.is_in(jobs.iter().copied()))
                .all(&self.readers)
                .await?
            {
                let date = row.date.parse().ok().or_damaged("business date", row.job_id)?;
                dates.push(JobDate { job: row.job_id, date, succeeded: row.succeeded });
            }
        }
        Ok(dates)
    }
}
