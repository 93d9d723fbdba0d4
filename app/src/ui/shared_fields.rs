//! Fields that several forms have.

use fanfold_model::Kind;
use leptos::prelude::*;

use super::{field::Field, form::Form};

impl Form {
    /// For a command that must be explained.
    pub fn reason(self) -> Field {
        self.text("reason", t!("Reason", "原因")).autofocus()
    }

    pub fn worker_names(self) -> Field {
        self.text("routing.workers", t!("Only workers named", "仅限指定名称的执行器"))
            .placeholder(t!("Any. Commas separate names", "不限，多个名称用逗号分隔"))
    }

    pub fn worker_labels(self) -> Field {
        self.area("routing.labels", t!("Only workers with the labels", "仅限带有这些标签的执行器"))
            .placeholder("zone=east")
            .class("full short")
    }

    /// For the audit trail.
    pub fn optional_reason(self) -> AnyView {
        self.text("reason", t!("Reason (optional)", "原因（可选）")).class("full").view()
    }

    /// In place of those of the job or the workflow.
    pub fn run_params(self, kind: Kind) -> Field {
        self.area("params", t!("Parameters", "参数")).placeholder(match kind {
            Kind::Job => t!("The job’s", "默认使用任务的参数"),
            Kind::Workflow => t!("The workflow’s", "默认使用工作流的参数"),
        })
    }
}
