//! From a script's output to its task's log.

use std::collections::VecDeque;

use fanfold_model::cut;
use fanfold_worker::{Context, Error, Level, Result, anyhow, for_good, limits, try_later};
use tokio::{io::AsyncReadExt, net::unix::pipe::Receiver};

use super::{
    directive::{self, Directive, OnFailure},
    level,
    lines::{Line, Splitter},
};

const CUT_MARK: &str = "… [cut]";
/// What is still kept of the output beyond its limit.
const LATE_ERRORS: usize = 100;
const LAST_LINES: usize = 100;
/// Of a line that an error quotes.
const QUOTED_BYTES: usize = 500;

pub struct Transcript<'a> {
    cx: &'a Context,
    splitter: Splitter,
    lines: usize,
    bytes: usize,
    late_errors: usize,
    held_back: VecDeque<(Level, Line)>,
    dropped: u32,
    ending: Ending,
}

/// What the output says about a failure.
#[derive(Default)]
pub struct Ending {
    last_line: String,
    on_failure: OnFailure,
}

impl<'a> Transcript<'a> {
    pub fn new(cx: &'a Context) -> Self {
        let splitter = Splitter::new(limits::LOG_LINE_BYTES - CUT_MARK.len());
        Self {
            cx,
            splitter,
            lines: 0,
            bytes: 0,
            late_errors: 0,
            held_back: VecDeque::new(),
            dropped: 0,
            ending: Ending::default(),
        }
    }

    pub async fn read(&mut self, mut pipe: Receiver) -> Result<()> {
        let mut chunk = Vec::with_capacity(16 << 10);
        while pipe.read_buf(&mut chunk).await? > 0 {
            let mut bytes = &chunk[..];
            while let Some(line) = self.splitter.next(&mut bytes) {
                self.take(line).await;
            }
            chunk.clear();
            // A flood must not keep its own stop waiting.
            tokio::task::yield_now().await;
        }
        if let Some(line) = self.splitter.rest() {
            self.take(line).await;
        }
        Ok(())
    }

    async fn take(&mut self, mut line: Line) {
        let Some(directive) = line.text.strip_prefix(directive::PREFIX) else {
            self.ending.last_line.clone_from(&line.text);
            return self.add(level::of(&line.text), line);
        };
        if let Err(error) = self.obey(directive).await {
            line.text = format!("this line had no effect ({error:#}): {}", line.text);
            self.add(Level::Warn, line);
        }
    }

    async fn obey(&mut self, directive: &str) -> Result<()> {
        match directive::parse(directive)? {
            Directive::Progress { fraction, message } => self.cx.progress(fraction, message),
            Directive::Checkpoint(value) => self.cx.checkpoint(&value).await?,
            Directive::OnFailure(choice) => self.ending.on_failure = choice,
        }
        Ok(())
    }

    fn is_full(&self) -> bool {
        self.lines >= limits::SCRIPT_OUTPUT_LINES || self.bytes >= limits::SCRIPT_OUTPUT_BYTES
    }

    fn add(&mut self, level: Level, line: Line) {
        if !self.is_full() {
            (self.lines, self.bytes) = (self.lines + 1, self.bytes + line.text.len());
            self.log(level, line);
            if self.is_full() {
                let text = "the output has reached its limit. Only some error lines and its end will be kept";
                self.cx.log(Level::Warn, text);
            }
        } else if level == Level::Error && self.late_errors < LATE_ERRORS {
            self.late_errors += 1;
            self.log(level, line);
        } else {
            self.held_back.push_back((level, line));
            if self.held_back.len() > LAST_LINES {
                self.held_back.pop_front();
                self.dropped = self.dropped.saturating_add(1);
            }
        }
    }

    fn log(&self, level: Level, Line { mut text, is_cut }: Line) {
        if is_cut {
            text.truncate(text.floor_char_boundary(limits::LOG_LINE_BYTES - CUT_MARK.len()));
            text.push_str(CUT_MARK);
            self.cx.count_cut_line();
        }
        self.cx.log(level, &text);
    }

    pub fn finish(mut self) -> Ending {
        if self.dropped > 0 {
            self.cx.count_dropped_lines(self.dropped);
            self.cx.log(Level::Warn, &format!("{} lines of output were dropped here", self.dropped));
        }
        let unended = self.splitter.rest().map(|line| (level::of(&line.text), line));
        for (level, line) in std::mem::take(&mut self.held_back).into_iter().chain(unended) {
            self.log(level, line);
        }
        self.ending
    }
}

impl Ending {
    pub fn explain(mut self, failure: &str) -> Error {
        cut(&mut self.last_line, QUOTED_BYTES);
        let error = match self.last_line.trim() {
            "" => anyhow!("{failure}"),
            last_line => anyhow!("{failure}. Its last line: {last_line}"),
        };
        match self.on_failure {
            OnFailure::Retry => error,
            OnFailure::NoRetry => for_good(error),
            OnFailure::TryLater(wait) => try_later(wait),
        }
    }
}
