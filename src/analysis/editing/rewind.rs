//! Takes periodic objects back in time.

use crate::analysis::census::counting::WINDOWS_IN_ONE_PIECE;
use crate::analysis::objects::clusters::clusters;
use crate::analysis::objects::context::{AnalysisContext, engine_for};
use crate::analysis::objects::lists::{LISTED_CELL_BYTES, all_listed};
use crate::analysis::objects::object::Object;
use crate::analysis::objects::separate::separate;
use crate::analysis::period::search::PeriodSearch;
use crate::cells::Parity;
use crate::engine::Settings;
use crate::error::{Error, Result};
use crate::geometry::{Point, Rect};
use crate::number::Int;
use crate::tree::{Metadata, Snapshot};

/// The longest period of a pattern that repeats as a whole.
const LONGEST_WHOLE_PERIOD: u64 = 4096;
/// A cell stands in this many lists at once.
const LISTS: usize = 4;

/// The fewest whole periods that cover some generations, and the generations by which they overshoot.
fn laps_back(generations: &Int, period: &Int) -> (Int, Int) {
    let laps = (generations + period - 1) / period;
    let overshoot = &laps * period - generations;
    (laps, overshoot)
}

fn objects(pattern: &Snapshot, context: &AnalysisContext) -> Result<Option<Vec<Object>>> {
    let cells = all_listed(pattern)?;
    let parity = Parity::of(pattern.generation());
    // Gliders that are about to collide are objects now, but would not stay so while they were watched.
    let [.., longest] = WINDOWS_IN_ONE_PIECE;
    let each_alone = clusters(&cells, context.shape.interaction());
    let each_alone = each_alone.iter().map(|cluster| context.object(parity.with(cluster), longest));
    if let Some(objects) = each_alone.collect::<Result<Option<Vec<_>>>>()? {
        return Ok(Some(objects));
    }
    for window in WINDOWS_IN_ONE_PIECE {
        let separation = separate(context, parity.with(&cells), window)?;
        if separation.complete {
            return Ok(Some(separation.objects.iter().map(|object| object.after(-window)).collect()));
        }
    }
    Ok(None)
}

fn each_rewound(pattern: &Snapshot, generations: &Int, context: &AnalysisContext) -> Result<Option<Snapshot>> {
    let bytes = pattern.population() * (LISTS * LISTED_CELL_BYTES);
    let _lists = context.limits().budget.take("the list of cells", bytes.clamped(0, isize::MAX as i64) as usize)?;
    let Some(objects) = objects(pattern, context)? else { return Ok(None) };
    let origin = pattern.bounds().unwrap_or(Rect::EMPTY).corner();
    let earlier = Snapshot::build(pattern.rule(), Point::default(), context.limits(), |builder| {
        for object in &objects {
            let (laps, overshoot) = laps_back(generations, &object.orbit.period().into());
            let (dx, dy) = object.orbit.displacement;
            for cell in object.cells_at(overshoot.clamped(0, i64::MAX)) {
                let place = Point { x: &origin.x + cell.x - &laps * dx, y: &origin.y + cell.y - &laps * dy };
                builder.cell(&place, cell.state)?;
            }
        }
        Ok(())
    });
    earlier.map(Some)
}

fn rewound_whole(pattern: &Snapshot, generations: &Int, settings: &Settings) -> Result<Option<Snapshot>> {
    let mut search = PeriodSearch::new(pattern, settings)?;
    let Some(cycle) = search.step_by_step(LONGEST_WHOLE_PERIOD)? else { return Ok(None) };
    let (laps, overshoot) = laps_back(generations, &cycle.period);
    let back = Point { x: -cycle.displacement.x * &laps, y: -cycle.displacement.y * &laps };
    search.state_after(&overshoot)?.map(&settings.limits, |store, tree| store.translate(tree, &back)).map(Some)
}

/// Cells that become the pattern after this many generations, in which each object has only flown or oscillated.
/// Under History or Super that holds for the live cells, and the marks stay where they are.
pub(crate) fn rewind(pattern: &Snapshot, generations: &Int, settings: &Settings) -> Result<Snapshot> {
    if *generations < 0 {
        return Err(Error::invalid("the generations to go back must not be negative"));
    }
    let earlier = rewound(&pattern.live_cells(&settings.limits)?, generations, settings)?;
    if earlier.rule() == pattern.rule() { Ok(earlier) } else { earlier.under_marks_of(pattern, &settings.limits) }
}

fn rewound(pattern: &Snapshot, generations: &Int, settings: &Settings) -> Result<Snapshot> {
    let context = AnalysisContext::new(pattern.rule(), settings);
    let mut earlier = rewound_whole(pattern, generations, settings)?;
    if earlier.is_none() && context.has_objects() {
        earlier = each_rewound(pattern, generations, &context)?;
    }
    let earlier = earlier.ok_or_else(|| {
        Error::invalid(
            "only spaceships, oscillators and still lifes can be rewound, and the pattern has something else",
        )
    })?;
    // There is no generation before 0, but a background that flips must stay in step.
    let mut generation = pattern.generation() - generations;
    if generation < 0 {
        generation = u8::from(context.shape.is_odd(&generation)).into();
    }
    let metadata = Metadata { generation, ..pattern.metadata.for_other_cells() };
    let earlier = Snapshot::derive([&earlier], metadata, &settings.limits, |_, [tree]| Ok(tree))?;

    let mut engine = engine_for(&earlier, settings)?;
    engine.advance(generations)?;
    if !engine.into_snapshot()?.has_same_cells(pattern) {
        return Err(Error::invalid(format!(
            "the objects would have collided within the last {generations} generations"
        )));
    }
    Ok(earlier)
}
