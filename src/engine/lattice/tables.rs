//! One step of a tree on the tables that go with one cut.

use super::automaton::{Automaton, Transitions};
use super::cut::Cut;
use super::learner::{Learner, StandIns};
use super::pins::Pins;
use super::scale::Scale;
use crate::cells::set_bits;
use crate::engine::context::Context;
use crate::engine::cubes::Cubes;
use crate::engine::length::Length;
use crate::engine::policy::Obstacle;
use crate::engine::record::Recorder;
use crate::engine::resume::StepError;
use crate::kernel::CubeKernel;
use crate::limits::Budget;
use crate::tree::Tree;

/// A recorder, and the cubes of cells on which a tick is recorded.
pub(in crate::engine) struct Watched<'a, 'watch> {
    pub recorder: &'a mut Recorder<'watch>,
    pub cubes: &'a mut Cubes,
}

pub(super) struct Tables {
    pub scale: Scale,
    pub cut: Cut,
    pub transitions: Transitions,
    /// Their medium is metacells.
    pub cubes: Cubes,
}

impl Tables {
    pub fn new(scale: Scale, cut: Cut, stand_ins: StandIns, budget: &Budget) -> Self {
        // Cubes take all the room that they can get, and the learner cannot make them give any back.
        let transitions = Transitions::new(Learner::new(scale, stand_ins, &budget.half()));
        Self { scale, cut, transitions, cubes: Cubes::new(&budget.half()) }
    }

    pub fn step(
        &mut self,
        context: &mut Context<'_>,
        kernel: &dyn CubeKernel,
        tree: &mut Tree,
        watched: Option<&mut Watched<'_, '_>>,
    ) -> Result<(), StepError> {
        let Self { scale, cut, .. } = *self;
        let region = watched.as_ref().map(|watched| cut.locate(&watched.recorder.histories.region));
        let pins =
            region.map(|region| Pins::around(&region, scale.level).ok_or(Obstacle::RegionChanges)).transpose()?;
        let mut metacells = context.build(tree, |store, &cells| {
            let metacells = cut.to_metacells(store, cells)?;
            pins.as_ref().map_or(Ok(metacells), |pins| pins.put_in(store, metacells))
        })?;
        let automaton = Automaton { transitions: &self.transitions, kernel };
        let ticks = context.attempt.length;
        let solved =
            context.within(tree, ticks, |context| self.cubes.step_metacells(context, &automaton, &mut metacells));
        context.limits.count(self.transitions.learner().take_work());
        solved?;
        let mut stepped = context.build(&mut (metacells, &mut *tree), |store, &(metacells, _)| {
            let metacells = pins.as_ref().map_or(Ok(metacells), |pins| pins.take_out(store, metacells))?;
            cut.to_cells(store, metacells)
        })?;
        if let Some(watched) = watched {
            watched.record(context, kernel, scale.period, [&mut *tree, &mut stepped])?;
        }
        *tree = stepped;
        Ok(())
    }
}

impl Watched<'_, '_> {
    /// Records the first tick of a step, as the history of all. The trees are the cells before and after the step.
    fn record(
        &mut self,
        context: &mut Context<'_>,
        kernel: &dyn CubeKernel,
        period: u64,
        mut trees: [&mut Tree; 2],
    ) -> Result<(), StepError> {
        let light_cone = self.recorder.histories.region.grown(&period.into());
        let mut cells = context.build(&mut trees, |store, [before, _]| store.crop(**before, &light_cone))?;
        self.recorder.record_laps(period.into(), context.attempt.generations(), |recorder| {
            for exponent in set_bits(period) {
                let step = |context: &mut Context<'_>| self.cubes.step(context, kernel, &mut cells, Some(recorder));
                context.within(&mut trees, Length::power_of_two(exponent as u32), step)?;
            }
            Ok(())
        })
    }
}
