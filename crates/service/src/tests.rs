//! Faults that cannot be caused from outside the process.

use fanfold_model::{Enabled, JobConfig, Mode, Overlap, ProblemKind, RunQuery, Save, Schedule, Span};
use futures::StreamExt;

use crate::{Service, Settings};

async fn start(data: &tempfile::TempDir) -> Service {
    Service::start(Settings::new(data.path().into())).await.unwrap().0
}

#[tokio::test]
async fn an_owner_that_panics_drops_its_turn_and_goes_on_ticking() {
    let data = tempfile::tempdir().unwrap();
    let service = start(&data).await;
    let api = service.as_admin();
    api.create_application("shop").await.unwrap();
    let schedule = Some(Schedule { every: Some(Span::from_millis(100)), ..Schedule::default() });
    let config = JobConfig { schedule, overlap: Overlap::default(), ..JobConfig::new(Mode::Single, "poll") };
    api.save_job("shop", "poll", config, Save::Create, Enabled::AsGiven).await.unwrap();

    let half_done = |engine: &mut fanfold_engine::Engine| -> crate::Result<()> {
        engine.delete_job("poll")?;
        panic!("planted")
    };
    let problem = service.0.apps.all()[0].owner().unwrap().apply(None, half_done).await.unwrap_err();
    assert_eq!(problem.kind, ProblemKind::Unavailable);

    let runs = async || api.runs(&RunQuery::default()).await.unwrap().total;
    let (before, mut changes) = (runs().await, Box::pin(api.changes(None)));
    while runs().await == before {
        changes.next().await;
    }
    assert!(service.is_healthy());
    service.shutdown().await;
}
