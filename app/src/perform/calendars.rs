//! The commands for a calendar.

use fanfold_model::{Calendar, Problem, Save, check_name, text};
use fanfold_service::Api;

use super::{
    Outcome, go, incomplete_form,
    overtaken::{self, is_overtaken},
};
use crate::{Fields, Link};

pub async fn create(api: &Api, name: &str, file: Option<&[u8]>) -> Outcome {
    check_name(name)?;
    if api.calendar(name).await.is_ok() {
        return Err(Problem::conflict(text!("there is already a calendar {name}", "日历 {name} 已存在")).at("name"));
    }
    match file {
        Some(file) => import(api, name, file).await,
        None => api.save_calendar(name, Calendar::default(), Save::Create).await.map(|_| go(&Link::calendar(name))),
    }
}

pub async fn import(api: &Api, name: &str, file: &[u8]) -> Outcome {
    let blame_file = |problem| Problem { field: Some("file".to_owned()), ..problem };
    api.import_calendar(name, file).await.map(|_| go(&Link::calendar(name))).map_err(blame_file)
}

pub async fn save(api: &Api, form: &Fields) -> Outcome {
    let calendar = serde_json::from_str(form.get("calendar")).map_err(|_| incomplete_form())?;
    match api.save_calendar(form.get("on"), calendar, form.save()?).await {
        Err(problem) if is_overtaken(&problem) => overtaken::calendar(api, form, problem).await,
        saved => saved.map(|_| go(&Link::calendars())),
    }
}
