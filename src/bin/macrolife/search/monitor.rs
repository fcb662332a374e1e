//! What goes on beside a search: its progress, the news of its finds, and saving its totals.

use std::collections::HashSet;
use std::time::{Duration, Instant};

use indicatif::ProgressBar;
use macrolife::{FileLock, Int, Remarks, Search};

use super::readable::find_line;
use super::totals::{self, Plan};
use crate::checkpoints::Schedule;
use crate::console;
use crate::report::grouped;

/// Where there is no terminal for a bar, a line of progress is written at this interval.
const LOG_INTERVAL: Duration = Duration::from_secs(10);
/// Finds are looked for at this interval, or in one part in this many of the time if that is less often.
const NEWS_INTERVAL: Duration = Duration::from_millis(200);
const NEWS_PARTS: u32 = 100;

pub struct Monitor<'a> {
    /// The soups that the command is for, unless they are piped in, and those of them that an earlier try has counted.
    wanted: Option<u64>,
    earlier: u64,
    /// The soups that this process has counted.
    pub done: u64,
    output: Option<&'a FileLock>,
    remarks: Remarks,
    schedule: Schedule,
    bar: ProgressBar,
    /// The soup and the code of each find that is no news.
    told: HashSet<(u64, String)>,
    started: Instant,
    next_log: Instant,
    next_news: Instant,
}

impl<'a> Monitor<'a> {
    /// `remarks` go with the totals that are saved on the way, and name the soups that are wanted.
    pub fn new(plan: &Plan, remarks: Remarks, output: Option<&'a FileLock>, interval: Duration) -> Self {
        let wanted = remarks.unfinished.as_ref().map(|soups| soups.end - soups.start);
        let started = Instant::now();
        Self {
            wanted,
            earlier: plan.counted(),
            done: 0,
            output: output.filter(|output| !output.is_stream()),
            remarks,
            schedule: Schedule::new(interval),
            bar: console::progress_bar(wanted.unwrap_or(u64::MAX), "{wide_msg}"),
            told: plan.search.finds().into_iter().map(|find| (find.soup, find.apgcode)).collect(),
            started,
            next_log: started + LOG_INTERVAL,
            next_news: started + NEWS_INTERVAL,
        }
    }

    /// The soups in a second.
    pub fn rate(&self) -> Int {
        Int::from(self.done) * 1_000_000 / self.started.elapsed().as_micros().max(1)
    }

    /// Takes note that this process has counted so many soups, and does what is due.
    pub fn update(&mut self, search: &Search, done: u64) {
        self.done = done;
        let of_wanted = self.wanted.map(|soups| format!(" of {}", grouped(&soups.into()))).unwrap_or_default();
        let [counted, rate] = [(self.earlier + done).into(), self.rate()].map(|number| grouped(&number));
        let message = format!("{counted}{of_wanted} soups, {rate} per second");
        if self.bar.is_hidden() && Instant::now() >= self.next_log {
            console::say(&message);
            self.next_log = Instant::now() + LOG_INTERVAL;
        }
        self.bar.set_position(self.earlier + done);
        self.bar.set_message(message);
        if Instant::now() >= self.next_news {
            self.tell_news(search);
        }
        if let Some(output) = self.output.filter(|_| done > 0 && self.schedule.is_due()) {
            let saved = totals::save(search, &self.remarks, output.path());
            self.bar.suspend(|| self.schedule.record(format_args!("soup {}", search.next_soup()), saved));
        }
    }

    pub fn tell_news(&mut self, search: &Search) {
        let started = Instant::now();
        let finds = search.finds();
        self.next_news = Instant::now() + NEWS_INTERVAL.max(started.elapsed() * NEWS_PARTS);
        for find in finds {
            if self.told.insert((find.soup, find.apgcode.clone())) {
                self.bar.suspend(|| console::say(find_line(search, &find)));
            }
        }
    }
}
