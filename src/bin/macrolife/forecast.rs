//! The rate of a run, and the time that it has left.
//!
//! Hashlife's rate can change by any factor, so the mean of a whole run says little. The rate here is that of
//! the last third of the time, and it gives a forecast only if the third before that was much the same.

use std::time::Duration;

use macrolife::Int;

/// Two rates are much the same if neither is more than this many times the other.
const STEADY_FACTOR: u32 = 2;
/// A younger run is still filling its cache.
const LEAST_TIME_FOR_FORECAST: Duration = Duration::from_secs(2);
/// Readings are at least one part in this many of the run's time apart, so that a run of weeks keeps few.
const PARTS_BETWEEN_READINGS: u32 = 100;
const MICROSECONDS_PER_SECOND: u32 = 1_000_000;

struct Reading {
    /// Since the start of the run.
    time: Duration,
    generation: Int,
}

/// Some generations, and the time that they took. Neither is zero.
struct Rate {
    generations: Int,
    microseconds: u128,
}

impl Rate {
    fn between(earlier: &Reading, later: &Reading) -> Self {
        let microseconds = (later.time - earlier.time).as_micros().max(1);
        Self { generations: &later.generation - &earlier.generation, microseconds }
    }

    fn far_exceeds(&self, other: &Self) -> bool {
        &self.generations * other.microseconds > &other.generations * self.microseconds * STEADY_FACTOR
    }
}

pub struct Forecast {
    /// When generations were first seen, the oldest first.
    readings: Vec<Reading>,
    latest: Reading,
}

impl Forecast {
    pub fn new(start: Int) -> Self {
        Self { readings: Vec::new(), latest: Reading { time: Duration::ZERO, generation: start } }
    }

    /// Takes note of the generation at some time since the start.
    pub fn note(&mut self, time: Duration, generation: &Int) {
        if *generation <= self.latest.generation {
            return;
        }
        let previous = std::mem::replace(&mut self.latest, Reading { time, generation: generation.clone() });
        if self.readings.last().is_none_or(|last| previous.time - last.time >= time / PARTS_BETWEEN_READINGS) {
            self.readings.push(previous);
        }
    }

    /// The last reading that came at most at this time, and before the one that is `later`.
    fn reading_by(&self, time: Duration, later: &Reading) -> Option<&Reading> {
        self.readings.iter().rfind(|reading| reading.time <= time && reading.generation < later.generation)
    }

    fn start_of_last_third(&self) -> Option<&Reading> {
        self.reading_by(self.latest.time * 2 / 3, &self.latest)
    }

    /// The generations in a second of late, once there have been any.
    pub fn per_second(&self) -> Option<Int> {
        let rate = Rate::between(self.start_of_last_third()?, &self.latest);
        Some(rate.generations * MICROSECONDS_PER_SECOND / rate.microseconds)
    }

    /// How long after `now` the target will be reached, if the rate is steady.
    pub fn time_left(&self, now: Duration, target: &Int) -> Option<Duration> {
        let middle = self.start_of_last_third()?;
        let recent = Rate::between(middle, &self.latest);
        let earlier = Rate::between(self.reading_by(self.latest.time / 3, middle)?, middle);
        let waited = now - self.latest.time;
        let has_stalled = waited > self.latest.time - middle.time;
        if now < LEAST_TIME_FOR_FORECAST || has_stalled || recent.far_exceeds(&earlier) || earlier.far_exceeds(&recent)
        {
            return None;
        }
        let microseconds = (target - &self.latest.generation) * recent.microseconds / recent.generations;
        Some(Duration::from_micros(microseconds.try_into().ok()?).saturating_sub(waited))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const fn seconds(count: u64) -> Duration {
        Duration::from_secs(count)
    }

    /// A run whose generation is known at each whole second up to the last.
    fn run_until(last: u64, generation_at: impl Fn(u64) -> Int) -> Forecast {
        let mut forecast = Forecast::new(generation_at(0));
        for second in 0..=last {
            forecast.note(seconds(second), &generation_at(second));
        }
        forecast
    }

    #[test]
    fn a_steady_run_has_a_forecast_whatever_its_start_and_size() {
        for scale in [Int::from(1), Int::from(1) << 5000] {
            let forecast = run_until(30, |second| &scale * (777 + 50 * second));
            assert_eq!(forecast.per_second(), Some(&scale * 50));
            assert_eq!(forecast.time_left(seconds(31), &(&scale * (777 + 50 * 100))), Some(seconds(69)));
        }
    }

    #[test]
    fn a_slow_start_is_forgotten() {
        let forecast = run_until(60, |second| (1000 * second.saturating_sub(10)).into());
        assert_eq!(forecast.per_second(), Some(1000.into()));
        assert_eq!(forecast.time_left(seconds(60), &90_000.into()), Some(seconds(40)));
    }

    #[test]
    fn there_is_no_forecast_for_a_run_that_is_young_or_speeds_up_or_stalls() {
        let target = Int::from(1_000_000_000);
        assert_eq!(run_until(0, Int::from).per_second(), None);
        assert_eq!(run_until(1, Int::from).time_left(seconds(1), &target), None);
        assert_eq!(run_until(20, |second| (1u64 << second).into()).time_left(seconds(20), &target), None);
        assert_eq!(run_until(60, |second| second.min(30).into()).time_left(seconds(60), &target), None);
    }

    #[test]
    fn a_long_run_keeps_few_readings() {
        assert!(run_until(1_000_000, Int::from).readings.len() < 2000);
    }
}
