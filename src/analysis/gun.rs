//! Proves that a pattern is a gun.
//!
//! The core is the pattern less the ships that have left it. It is a gun of period p if, after p
//! generations, it is itself again plus some ships. That is followed on exact cells until the first
//! ships are clear of everything that the core does, and for as long again, and their paths must
//! not cross each other's. Each later period then repeats what has been seen.

use super::object::{Object, cells_at};
use super::separate::{common_period, separate};
use super::study::Study;
use super::track::Track;
use crate::cells::LiveCell;
use crate::error::Result;
use crate::number::lcm;

/// The most periods that new ships may take to get clear.
const MAX_LAPS: i64 = 256;
/// Ships are told from the core over at least this many generations.
const LEAST_WINDOW: i64 = 32;
/// The population may grow steadily over a part of the period. The cells are watched for this many such parts.
const PARTS_OF_PERIOD: i64 = 4;
/// The exact cells are followed for this many periods more than twice what the ships need to get clear.
const SPARE_LAPS: i64 = 4;

pub(super) struct Gun {
    pub period: i64,
    /// In each period.
    pub ships: Vec<Object>,
}

/// `hint` is a period over which the population grows steadily.
pub(super) fn prove_gun(study: &Study, cells: &[LiveCell], odd: bool, hint: i64) -> Result<Option<Gun>> {
    let window = (2 * hint).max(LEAST_WINDOW);
    let separation = separate(study, cells, odd, window)?;
    let (ships, fixed): (Vec<_>, Vec<_>) = separation.objects.into_iter().partition(Object::moves);
    let body = fixed.iter().map(Object::track).fold(Track::fixed(separation.others.iter().flatten()), Track::union);
    let (near, gone): (Vec<_>, Vec<_>) =
        ships.into_iter().partition(|ship| ship.track().ever_near(&body, study.shape.interaction()));
    let mut core = [cells_at(&fixed, 0), cells_at(&near, 0), separation.others.concat()].concat();
    core.sort_unstable();

    let mut sandbox = study.sandbox(&core, odd)?;
    let mut reach = Track::fixed(&core);
    for period in 1..=PARTS_OF_PERIOD * lcm(hint as u64, 2) as i64 {
        sandbox.step()?;
        let now = sandbox.cells()?;
        reach = reach.union(Track::fixed(&now));
        let comparable = now.len() > core.len() && study.are_in_step(sandbox.odd, odd);
        if !comparable || !core.iter().all(|cell| now.binary_search(cell).is_ok()) {
            continue;
        }
        let new: Vec<_> = now.into_iter().filter(|cell| core.binary_search(cell).is_err()).collect();
        let emitted = separate(study, &new, odd, window)?;
        if emitted.complete && emitted.objects.iter().all(Object::moves) {
            let claim = Claim { study, core: &core, gone: &gone, ships: &emitted.objects, period, odd, lead: window };
            return Ok(claim.holds(&reach)?.then_some(Gun { period, ships: emitted.objects }));
        }
    }
    Ok(None)
}

/// That the core emits these ships in every period, for ever.
struct Claim<'a> {
    study: &'a Study,
    core: &'a [LiveCell],
    gone: &'a [Object],
    /// Their clock reads `-lead` when they have just been emitted.
    ships: &'a [Object],
    lead: i64,
    period: i64,
    odd: bool,
}

impl Claim<'_> {
    /// The ships that were emitted this many periods ago.
    fn emitted(&self, laps: i64) -> impl Iterator<Item = LiveCell> {
        self.ships.iter().flat_map(move |ship| ship.cells_at(laps * self.period - self.lead))
    }

    /// Whether, after this many periods, the first ships will never again come near `reach` or cross another's path.
    fn are_clear(&self, laps: i64, reach: &Track) -> bool {
        let near = self.study.shape.interaction();
        let new = self.ships.iter().map(|ship| ship.track().after(laps * self.period - self.lead));
        let all = new.clone().chain(self.gone.iter().map(|ship| ship.track().after(laps * self.period)));
        let crosses_any = |track: Track| all.clone().any(|other| track.crosses(&other, near));
        !all.clone().any(|track| track.ever_near(reach, near)) && !new.clone().any(crosses_any)
    }

    fn holds(&self, reach: &Track) -> Result<bool> {
        let mut doublings = (0..=MAX_LAPS.ilog2()).map(|power| 1 << power);
        let Some(clear) = doublings.find(|&laps| self.are_clear(laps, reach)) else { return Ok(false) };

        let mut sandbox = self.study.sandbox(&[self.core, &cells_at(self.gone, 0)].concat(), self.odd)?;
        let mut flying = Vec::new();
        for lap in 1..=2 * clear + SPARE_LAPS {
            for _ in 0..self.period {
                sandbox.step()?;
            }
            flying = (0..lap).flat_map(|age| self.emitted(age)).chain(cells_at(self.gone, lap * self.period)).collect();
            let mut expected = [self.core, &flying].concat();
            expected.sort_unstable();
            if sandbox.cells()? != expected {
                return Ok(false);
            }
        }
        // The ships that are clear must also be free of each other for good.
        let mut far = flying.split_off((0..clear).map(|age| self.emitted(age).count()).sum());
        far.sort_unstable();
        let free = separate(self.study, &far, self.odd, self.lead)?;
        Ok(free.complete && common_period(self.study, &free.objects)?.is_some_and(|common| common <= self.lead as u64))
    }
}
