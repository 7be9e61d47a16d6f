//! A running program, with its lines of output and its log.

use std::fs;
use std::io::{BufRead, BufReader, Read};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::{Arc, Mutex, mpsc};
use std::thread;
use std::time::Duration;

use serde_json::Value;

use super::{PATIENCE, Project, eventually, with_small_size};

/// This is longer than any pause that wgslive makes before it compiles in the background.
const REST: Duration = Duration::from_millis(500);

/// Dropping it kills the program.
pub struct Live {
    pub child: Child,
    /// Standard output.
    lines: mpsc::Receiver<String>,
    /// Standard error.
    log: Arc<Mutex<String>>,
}

impl Live {
    pub fn start(command: &mut Command) -> Self {
        let mut child = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        let (sender, lines) = mpsc::channel();
        for_each_line(child.stdout.take().unwrap(), move |line| {
            // The test may have ended.
            let _ = sender.send(line);
        });
        let log = Arc::new(Mutex::new(String::new()));
        let shared_log = log.clone();
        for_each_line(child.stderr.take().unwrap(), move |line| {
            shared_log.lock().unwrap().push_str(&(line + "\n"));
        });
        Self { child, lines, log }
    }

    /// Starts `render --watch` into `out.png`.
    pub fn watch(project: &Project, options: &str) -> Self {
        let options = with_small_size(options);
        let arguments = format!("render --watch --events -o out.png {options}");
        Self::start(&mut project.command(&arguments))
    }

    /// Watches `s.wgsl`, and waits until its first picture is written.
    #[track_caller]
    pub fn running(project: &Project) -> Self {
        let live = Self::watch(project, "s.wgsl");
        live.applied("code");
        live
    }

    pub fn log(&self) -> String {
        self.log.lock().unwrap().clone()
    }

    /// Waits for words in the log, and forgets the log up to their end.
    #[track_caller]
    pub fn says(&self, words: &str) {
        eventually(&format!("{words:?} in the log"), || {
            self.log().contains(words)
        });
        let mut log = self.log.lock().unwrap();
        let end = log.find(words).unwrap() + words.len();
        log.drain(..end);
    }

    /// Waits for the next line of standard output.
    #[track_caller]
    pub fn line(&self) -> String {
        match self.lines.recv_timeout(PATIENCE) {
            Ok(line) => line,
            Err(_) => panic!("no output; the log has:\n{}", self.log()),
        }
    }

    /// Waits for the next event.
    #[track_caller]
    pub fn event(&self) -> Value {
        serde_json::from_str(&self.line()).unwrap()
    }

    /// Takes the events that have come, and waits for none.
    pub fn events_so_far(&self) -> Vec<Value> {
        self.lines
            .try_iter()
            .map(|line| serde_json::from_str(&line).unwrap())
            .collect()
    }

    /// The next event, which must say that a change of this kind was applied.
    #[track_caller]
    pub fn applied(&self, kind: &str) -> Value {
        let event = self.event();
        assert!(
            event["event"] == "applied" && event["kind"] == kind,
            "wanted {kind}, got {event:#}"
        );
        event
    }

    /// The first diagnostic of the next event, which must be a rejection with this code.
    #[track_caller]
    pub fn rejected(&self, code: &str) -> Value {
        let event = self.event();
        assert!(
            event["event"] == "rejected" && event["diagnostics"][0]["code"] == code,
            "wanted {code}, got {event:#}"
        );
        event["diagnostics"][0].clone()
    }

    /// Waits until a program with a still picture has finished all that it does by
    /// itself, such as compiling in the background. Using no processor time does not
    /// prove that: on a busy machine, a thread of low priority may get none though it has
    /// work.
    #[track_caller]
    pub fn rests(&self) {
        eventually("the background work ends", || {
            !self.has_runnable_thread() && self.is_resting() && !self.has_runnable_thread()
        });
    }

    /// How many of its threads have this name.
    pub fn threads_named(&self, name: &str) -> usize {
        let names = self.proc_files("task", "/comm");
        names.iter().filter(|own| own.trim_end() == name).count()
    }

    fn is_resting(&self) -> bool {
        let before = self.processor_ticks();
        thread::sleep(REST);
        self.processor_ticks() == before
    }

    fn processor_ticks(&self) -> u64 {
        const USER_TIME: usize = 14;
        const SYSTEM_TIME: usize = 15;
        let stat = fs::read_to_string(format!("/proc/{}/stat", self.child.id())).unwrap();
        let ticks = |field| stat_field(&stat, field).parse::<u64>().unwrap();
        ticks(USER_TIME) + ticks(SYSTEM_TIME)
    }

    fn has_runnable_thread(&self) -> bool {
        const STATE: usize = 3;
        let threads = self.proc_files("task", "/stat");
        threads.iter().any(|stat| stat_field(stat, STATE) != "S")
    }

    /// Reads `/proc/PID/{folder}/*{suffix}`, except the files that go away meanwhile.
    pub fn proc_files(&self, folder: &str, suffix: &str) -> Vec<String> {
        let entries = fs::read_dir(format!("/proc/{}/{folder}", self.child.id())).unwrap();
        entries
            .flatten()
            .map(|entry| format!("{}{suffix}", entry.path().display()))
            .filter_map(|path| fs::read_to_string(path).ok())
            .collect()
    }

    /// Waits until the program has ended.
    #[track_caller]
    pub fn ends(&mut self) -> ExitStatus {
        eventually("the program ends", || {
            self.child.try_wait().unwrap().is_some()
        });
        self.child.wait().unwrap()
    }

    /// A figure from the kernel's account of the process, such as `VmRSS` in KiB. It is
    /// `None` once the process has ended.
    pub fn status(&self, name: &str) -> Option<u64> {
        let status = fs::read_to_string(format!("/proc/{}/status", self.child.id())).unwrap();
        let label = format!("{name}:");
        let value = status.lines().find_map(|line| line.strip_prefix(&label))?;
        value.split_whitespace().next()?.parse().ok()
    }
}

impl Drop for Live {
    fn drop(&mut self) {
        // Both fail if the program has ended already.
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

/// Reads the stream on a thread of its own, until it ends.
fn for_each_line(stream: impl Read + Send + 'static, take: impl Fn(String) + Send + 'static) {
    thread::spawn(move || {
        for line in BufReader::new(stream).lines().map_while(Result::ok) {
            take(line);
        }
    });
}

/// A field of a `stat` file, by its number in proc(5). The second is a name in brackets,
/// which may have spaces in it, so counting starts after that.
fn stat_field(stat: &str, number: usize) -> &str {
    let (_, from_third) = stat.rsplit_once(')').unwrap();
    from_third.split_whitespace().nth(number - 3).unwrap()
}
