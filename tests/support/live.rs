//! A running program, with its lines of output and its log.

use std::io::{BufRead, BufReader, Read};
use std::process::{Child, Command, Stdio};
use std::sync::{Arc, Mutex, mpsc};

use serde_json::Value;

use super::{PATIENCE, Project, eventually};

pub struct Live {
    pub child: Child,
    lines: mpsc::Receiver<String>,
    log: Arc<Mutex<String>>,
}

fn forward(stream: impl Read + Send + 'static, take: impl FnMut(String) + Send + 'static) {
    std::thread::spawn(move || {
        BufReader::new(stream)
            .lines()
            .map_while(Result::ok)
            .for_each(take)
    });
}

impl Live {
    pub fn start(command: &mut Command) -> Self {
        let mut child = command
            .env("RUST_LOG", "off,wgslive=debug")
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        let ((sender, lines), log) = (mpsc::channel(), Arc::new(Mutex::new(String::new())));
        let shared = log.clone();
        forward(child.stdout.take().unwrap(), move |line| {
            sender.send(line).unwrap_or_default()
        });
        forward(child.stderr.take().unwrap(), move |line| {
            *shared.lock().unwrap() += &(line + "\n")
        });
        Self { child, lines, log }
    }

    /// `render --watch` into `out.png`.
    pub fn watch(project: &Project, options: &str) -> Self {
        let size = if options.contains("--size") {
            ""
        } else {
            "--size 32x32"
        };
        Self::start(&mut project.command(&format!(
            "render --watch --events -o out.png {size} {options}"
        )))
    }

    /// The same on `s.wgsl`, once its first picture is written.
    #[track_caller]
    pub fn running(project: &Project) -> Self {
        let live = Self::watch(project, "s.wgsl");
        live.applied("code");
        live
    }

    pub fn log(&self) -> String {
        self.log.lock().unwrap().clone()
    }

    /// Waits for words in the log, and forgets the log up to them.
    #[track_caller]
    pub fn says(&self, words: &str) {
        eventually(&format!("{words:?} in the log"), || {
            self.log().contains(words)
        });
        let mut log = self.log.lock().unwrap();
        *log = log.split_once(words).unwrap().1.into();
    }

    /// Until the last save has its exact pipelines and its twins.
    #[track_caller]
    pub fn idle(&self) {
        eventually("the background work ends", || {
            self.log()
                .rsplit_once(" ms (")
                .is_some_and(|(_, since)| since.contains("idle: "))
        });
        self.log.lock().unwrap().clear();
    }

    #[track_caller]
    pub fn line(&self) -> String {
        self.lines
            .recv_timeout(PATIENCE)
            .unwrap_or_else(|_| panic!("no output; the log has:\n{}", self.log()))
    }

    #[track_caller]
    pub fn event(&self) -> Value {
        serde_json::from_str(&self.line()).unwrap()
    }

    pub fn events_so_far(&self) -> Vec<Value> {
        self.lines
            .try_iter()
            .map(|line| serde_json::from_str(&line).unwrap())
            .collect()
    }

    #[track_caller]
    pub fn applied(&self, kind: &str) -> Value {
        let event = self.event();
        assert!(
            event["event"] == "applied" && event["kind"] == kind,
            "wanted {kind}, got {event:#}"
        );
        event
    }

    /// The first diagnostic.
    #[track_caller]
    pub fn rejected(&self, code: &str) -> Value {
        let event = self.event();
        assert!(
            event["event"] == "rejected" && event["diagnostics"][0]["code"] == code,
            "wanted {code}, got {event:#}"
        );
        event["diagnostics"][0].clone()
    }

    /// Until the process uses no processor time for half a second.
    #[track_caller]
    pub fn rests(&self) {
        eventually("half a second without work", || {
            let before = self.cpu_ticks();
            std::thread::sleep(std::time::Duration::from_millis(500));
            self.cpu_ticks() == before
        });
    }

    fn cpu_ticks(&self) -> u64 {
        let stat = std::fs::read_to_string(format!("/proc/{}/stat", self.child.id())).unwrap();
        stat.split_whitespace()
            .skip(13)
            .take(2)
            .map(|ticks| ticks.parse::<u64>().unwrap())
            .sum()
    }

    #[track_caller]
    pub fn ends(&mut self) -> std::process::ExitStatus {
        eventually("the program ends", || {
            self.child.try_wait().unwrap().is_some()
        });
        self.child.wait().unwrap()
    }

    /// A figure from the kernel's account of the process, such as `VmRSS` in KiB. None once it has ended.
    pub fn status(&self, name: &str) -> Option<u64> {
        let status = std::fs::read_to_string(format!("/proc/{}/status", self.child.id())).unwrap();
        status.lines().find_map(|line| {
            line.strip_prefix(name)?
                .split_whitespace()
                .nth(1)?
                .parse()
                .ok()
        })
    }
}

impl Drop for Live {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
