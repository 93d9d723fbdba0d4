//! Child processes that never outlive their owner. Signals and limits need calls that `std` does not wrap.
#![allow(unsafe_code)]

use std::{
    io::{BufRead, BufReader},
    path::Path,
    process::{Child, Command, ExitStatus, Stdio},
    sync::Arc,
    thread::{self, JoinHandle},
    time::Duration,
};

use parking_lot::Mutex;

use crate::{eventually, until};

/// A command that inherits none of Fanfold's variables.
pub fn command(program: &Path) -> Command {
    let mut command = Command::new(program);
    for (name, _) in std::env::vars_os().filter(|(name, _)| name.to_string_lossy().starts_with("FANFOLD_")) {
        command.env_remove(name);
    }
    command
}

/// Killed when dropped, and on Linux also when the thread that started it dies.
pub struct Process {
    child: Child,
    output: Arc<Mutex<String>>,
    reader: Option<JoinHandle<()>>,
}

impl Process {
    pub fn spawn(command: &mut Command) -> Self {
        #[cfg(target_os = "linux")]
        // SAFETY: the closure makes one system call, which is allowed between fork and exec.
        unsafe {
            std::os::unix::process::CommandExt::pre_exec(command, || {
                libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL);
                Ok(())
            });
        }
        let (lines, sink) = std::io::pipe().expect("a pipe");
        let child = command.stdin(Stdio::null()).stdout(sink.try_clone().expect("a pipe")).stderr(sink).spawn();
        let child = child.unwrap_or_else(|error| panic!("cannot start {:?}: {error}", command.get_program()));
        // The command still holds the pipe, which would then never end.
        command.stdout(Stdio::null()).stderr(Stdio::null());
        let output = Arc::new(Mutex::new(String::new()));
        let kept = output.clone();
        let reader = thread::spawn(move || {
            for line in BufReader::new(lines).lines().map_while(Result::ok) {
                kept.lock().extend([&line, "\n"]);
            }
        });
        Self { child, output, reader: Some(reader) }
    }

    pub fn id(&self) -> u32 {
        self.child.id()
    }

    /// Standard output and error so far.
    pub fn output(&self) -> String {
        self.output.lock().clone()
    }

    /// Waits for a line that holds `text`, and gives the rest of that line.
    #[track_caller]
    pub fn line_after(&self, text: &str) -> String {
        until(&format!("the process prints {text:?}"), || self.output.lock().contains(text));
        self.output().lines().find_map(|line| Some(line.split_once(text)?.1.to_owned())).unwrap_or_default()
    }

    pub fn has_exited(&mut self) -> bool {
        self.child.try_wait().expect("the child's status").is_some()
    }

    /// Waits until it has exited and all its output is in.
    #[track_caller]
    pub fn wait(&mut self) -> ExitStatus {
        let status = eventually("the process exits", || self.child.try_wait().expect("the child's status"));
        if let Some(reader) = self.reader.take() {
            reader.join().expect("the output is read");
        }
        status
    }

    /// `kill -9`
    pub fn kill(&mut self) {
        self.child.kill().expect("the child is ours to kill");
        self.wait();
    }

    /// Sends SIGTERM, and does not wait.
    pub fn terminate(&mut self) {
        self.signal(libc::SIGTERM);
    }

    pub fn freeze(&mut self) {
        self.signal(libc::SIGSTOP);
    }

    pub fn thaw(&mut self) {
        self.signal(libc::SIGCONT);
    }

    pub(crate) fn signal(&mut self, signal: libc::c_int) {
        assert_eq!(self.child.try_wait().expect("the child's status"), None, "the process has already exited");
        // SAFETY: it takes no pointer, and the id is still the child's, since that has not been reaped.
        assert_eq!(unsafe { libc::kill(self.id() as libc::pid_t, signal) }, 0);
    }

    /// Only Linux tells which they are.
    pub(crate) fn signal_children(&self, signal: libc::c_int) {
        for entry in std::fs::read_dir("/proc").into_iter().flatten().flatten() {
            let stat = std::fs::read_to_string(entry.path().join("stat")).unwrap_or_default();
            let parent = stat.rsplit_once(')').and_then(|(_, fields)| fields.split_whitespace().nth(1)?.parse().ok());
            if let Ok(child) = entry.file_name().to_string_lossy().parse()
                && parent == Some(self.id())
            {
                // SAFETY: it takes no pointer.
                unsafe { libc::kill(child, signal) };
            }
        }
    }

    /// Makes every write beyond `bytes` of a file fail, or with `None` lifts that limit.
    #[cfg(target_os = "linux")]
    pub fn limit_file_size(&self, bytes: Option<u64>) {
        let limit = libc::rlimit { rlim_cur: bytes.unwrap_or(libc::RLIM_INFINITY), rlim_max: libc::RLIM_INFINITY };
        // SAFETY: `limit` outlives the call, and the old limit is not asked for.
        let code = unsafe { libc::prlimit(self.id() as libc::pid_t, libc::RLIMIT_FSIZE, &limit, std::ptr::null_mut()) };
        assert_eq!(code, 0, "{}", std::io::Error::last_os_error());
    }

    /// The most megabytes that it has had resident. Only Linux tells.
    pub fn peak_megabytes(&self) -> Option<f64> {
        self.megabytes("VmHWM")
    }

    /// A field of its `/proc/PID/status`.
    pub fn megabytes(&self, field: &str) -> Option<f64> {
        let status = std::fs::read_to_string(format!("/proc/{}/status", self.id())).ok()?;
        let kilobytes: f64 = status.split_once(&format!("{field}:"))?.1.split_whitespace().next()?.parse().ok()?;
        Some(kilobytes / 1024.0)
    }

    /// The processor time that it has used, in steps of 10 ms. Only Linux tells.
    pub fn cpu_time(&self) -> Option<Duration> {
        let stat = std::fs::read_to_string(format!("/proc/{}/stat", self.id())).ok()?;
        let user_and_system = stat.rsplit_once(')')?.1.split_whitespace().skip(11).take(2);
        Some(Duration::from_millis(10 * user_and_system.map(|ticks| ticks.parse::<u64>().ok()).sum::<Option<u64>>()?))
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
        if thread::panicking() {
            let output = self.output();
            let tail = &output[output.ceil_char_boundary(output.len().saturating_sub(2000))..];
            eprintln!("--- the last output of process {} ---\n{tail}", self.id());
        }
    }
}
