/// Each line is a variant of [`Panel`] and the function in `panels` that renders it.
macro_rules! panels {
    ($($name:ident => $render:path,)+) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Panel {
            $($name,)+
        }

        impl Panel {
            pub const ALL: &[Self] = &[$(Self::$name),+];

            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$name => stringify!($name),)+
                }
            }

            #[cfg(feature = "ssr")]
            pub(crate) async fn render(
                self,
                api: fanfold_service::Api,
                query: crate::Fields,
            ) -> Result<leptos::prelude::AnyView, fanfold_model::Problem> {
                use crate::panels::*;

                match self {
                    $(Self::$name => Box::pin($render(api, query)).await,)+
                }
            }
        }
    };
}

panels! {
    Overview => overview::home,
    Search => search::page,
    Suggestions => search::suggestions,
    Dialog => dialogs::content,
    Run => run::summary,
    RunSubtasks => run::lists::subtasks,
    RunLog => run::lists::log,
    RunSpeed => run::speed::tab,
    RunData => run::tabs::data,
    Subtask => subtask::drawer,
    Subtasks => across_runs::subtasks,
    Logs => across_runs::logs,
    LogContext => across_runs::log_context,
    LabelHistory => trend::of_label,
    JobTrend => trend::of_job,
    History => versions::history,
    Alerts => alerts::page,
    Applications => applications::list,
    Application => applications::one::page,
    Calendars => calendars::list,
    Members => access::members::page,
    Users => access::users::page,
    Namespaces => access::namespaces::page,
    NamespaceSwitcher => access::namespaces::switcher,
    Tokens => access::tokens::page,
    Audit => audit::whole_trail,
    Files => files::import_and_export,
    Cluster => cluster::servers_and_retention,
}
