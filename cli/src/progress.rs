//! A progress bar on standard error, drawn only on a terminal.

use std::cell::Cell;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressFinish, ProgressStyle};

/// A job that ends sooner than this never shows a bar.
const PATIENCE: Duration = Duration::from_millis(300);

/// One pass over the input. Dropping it clears the line.
pub struct Progress {
    bar: ProgressBar,
    /// When it started, until it is shown.
    waiting: Cell<Option<Instant>>,
}

impl Progress {
    pub fn new(label: &'static str, total_bytes: u64) -> Self {
        Self::drawn(label, "{msg:>9} {wide_bar:.cyan/blue} {bytes}/{total_bytes}, {eta} left", Some(total_bytes))
    }

    /// Counts pages, of which nobody knows the number.
    pub fn of_pages() -> Self {
        Self::drawn("Fetching", "{msg:>9} page {human_pos}", None)
    }

    fn drawn(label: &'static str, template: &str, total: Option<u64>) -> Self {
        let style = ProgressStyle::with_template(template);
        let bar = ProgressBar::with_draw_target(total, ProgressDrawTarget::hidden())
            .with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()).progress_chars("━╸─"))
            .with_message(label)
            .with_finish(ProgressFinish::AndClear);
        Self { bar, waiting: Cell::new(Some(Instant::now())) }
    }

    pub fn set(&self, bytes: u64) {
        if self.waiting.get().is_some_and(|started| started.elapsed() > PATIENCE) {
            self.waiting.set(None);
            // This target stays hidden unless it is a terminal.
            self.bar.set_draw_target(ProgressDrawTarget::stderr());
        }
        self.bar.set_position(bytes);
    }
}

/// Does `job`, whose length is unknown, behind a spinner.
pub fn while_busy<T>(label: &'static str, job: impl FnOnce() -> T) -> T {
    let spinner = ProgressBar::new_spinner().with_message(label).with_finish(ProgressFinish::AndClear);
    if !spinner.is_hidden() {
        spinner.enable_steady_tick(Duration::from_millis(100));
    }
    job()
}
