//! Waiting for a run's end, and telling how it went.

use std::{
    io::{IsTerminal, stderr},
    process::ExitCode,
    time::{Duration, Instant},
};

use anyhow::Result;
use fanfold_model::{NodeState, RunState};
use indicatif::{ProgressBar, ProgressStyle};

use super::{
    connection::Client,
    logs::Reader,
    runs::AnyRun,
    table::shortened,
    terminal::{self, BAR, or_blank},
};

/// The server answers as soon as the run ends. These are only how often the bar and the log move.
const LIVELY: Duration = Duration::from_millis(200);
const QUIET: Duration = Duration::from_secs(2);
const STEPS: u64 = 1000;
/// With the bar it fits 80 columns.
const MESSAGE_WIDTH: usize = 42;

impl Client {
    /// Calls `meanwhile` with each new look at the run, the last of which is after its end.
    pub fn watch(
        &self,
        mut run: AnyRun,
        is_lively: bool,
        mut meanwhile: impl FnMut(&AnyRun) -> Result<()>,
    ) -> Result<AnyRun> {
        self.be_patient();
        loop {
            meanwhile(&run)?;
            if run.state.has_ended() {
                return Ok(run);
            }
            let asked = Instant::now();
            run = self.run_of(run.kind(), run.id, Some(if is_lively { LIVELY } else { QUIET }))?;
            // A server that is stopping answers at once.
            if !run.state.has_ended() {
                std::thread::sleep(LIVELY.saturating_sub(asked.elapsed()));
            }
        }
    }

    /// Shows its progress, and its log if there is a reader.
    pub fn wait_for(&self, run: AnyRun, mut log: Option<Reader>) -> Result<AnyRun> {
        let bar = stderr().is_terminal().then(|| BAR.get_or_init(|| ProgressBar::new(STEPS).with_style(style())));
        let (mut told, mut is_first) = (String::new(), true);
        let ended = self.watch(run, bar.is_some() || log.is_some(), |run| {
            log.iter_mut().try_for_each(|log| log.catch_up(run))?;
            if let Some(bar) = bar {
                draw(bar, run);
            }
            // Most runs wait for a moment, which is not worth a line.
            let hold_up = if std::mem::take(&mut is_first) { String::new() } else { hold_up(run) };
            if hold_up != told && !hold_up.is_empty() {
                terminal::remark(&format!("Waiting: {hold_up}"));
                told = hold_up;
            }
            Ok(())
        });
        bar.inspect(|bar| bar.finish_and_clear());
        ended
    }

    /// The result goes to standard output, and the rest to the person.
    pub fn report_outcome(&self, run: &AnyRun) -> Result<ExitCode> {
        if self.json {
            terminal::print_json(&run.json)?;
        } else {
            self.describe_end(run)?;
            if !run.result.is_null() {
                terminal::print_json(&run.result)?;
            }
        }
        Ok(ExitCode::from(match run.state {
            RunState::Succeeded => 0,
            RunState::TimedOut => 4,
            RunState::Stopped => 5,
            RunState::Skipped | RunState::Missed => 6,
            RunState::Failed | RunState::Queued | RunState::Running | RunState::Paused | RunState::Stopping => 3,
        }))
    }

    fn describe_end(&self, run: &AnyRun) -> Result<()> {
        let state = run.state.as_str().replace('_', " ");
        let took = or_blank(Some(run.took()).filter(|took| !took.is_empty()).map(|took| format!(" after {took}")));
        let cause = or_blank(run.error.as_ref().map(|error| format!(": {error}")));
        terminal::remark(&format!("Run {} of {} {state}{took}{cause}", run.id, run.title()));
        for [id, name, error] in self.failures(run)? {
            terminal::remark(&format!("  {id}  {name}  {}", error.lines().next().unwrap_or_default()));
        }
        Ok(())
    }
}

fn style() -> ProgressStyle {
    let style = ProgressStyle::with_template("{spinner:.blue} {prefix} {bar:24.blue/dim} {msg}");
    style.unwrap_or_else(|_| ProgressStyle::default_bar()).progress_chars("━╸─")
}

fn draw(bar: &ProgressBar, run: &AnyRun) {
    let [ended, _, all] = run.tally().map(u64::from);
    let own = run.progress.first().filter(|_| all == 0);
    let own_steps = own.map_or(0, |own| (f64::from(own.fraction) * STEPS as f64) as u64);
    let detail = own.map_or_else(|| run.tally_in_words(), |own| terminal::line(&own.message));
    bar.set_prefix(run.state.as_str());
    bar.set_message(shortened(format!("{}  {detail}", run.took()), MESSAGE_WIDTH));
    bar.set_position((ended * STEPS).checked_div(all).unwrap_or(own_steps));
    bar.tick();
}

fn hold_up(run: &AnyRun) -> String {
    let of_nodes = run.nodes.iter().find_map(|node| match (&node.waiting_for, node.state) {
        (_, NodeState::AwaitingApproval) => Some(format!("the node {} needs approval", node.name)),
        (wait, _) => wait.as_ref().map(|wait| format!("{}: {}", node.name, wait.text.en)),
    });
    or_blank(run.waiting_for.as_ref().map(|wait| wait.text.en.clone()).or(of_nodes))
}
